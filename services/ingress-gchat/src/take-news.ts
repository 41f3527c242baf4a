import { answerToEnquiry, type CommandOf, PLATFORM_TIMEOUT_MS, type Post } from '@onedoor/contracts';
import { type App, commandsOf, type News, sendPost } from '@onedoor/gchat';
import type { Door, Log } from '@onedoor/log';

const ANSWER_WAIT_MS = 5000;

export interface Intake {
  log: Log;
  door: Door;
  app: App;
}

/**
 * The one way in, over HTTP and Pub/Sub. It resolves once all is on disk; if it throws, nothing may be acknowledged.
 * Gives the answer to a slash command, which is for its sender alone.
 */
export async function takeNews({ log, door, app }: Intake, news: News[]): Promise<Post | undefined> {
  const closed = door.closedBecause();
  if (closed) throw new Error(`Cannot store the event: ${closed}.`);
  const translations = [];
  for (const one of news) translations.push(...(await commandsOf(one, app.directory)));
  await Promise.all(translations.map(({ to, command }) => log.commands.store(to, command)));
  const { key, body } = translations[0]?.command ?? {};
  return key && body?.type === 'chat.enquire' ? answerOf(log, key, body) : undefined;
}

/** Pub/Sub has no way to answer with the acknowledgement. A repeat has the same id, and so posts nothing. */
export async function takePublished(intake: Intake, news: News[]): Promise<void> {
  const answer = await takeNews(intake, news);
  const result = answer && (await sendPost(intake.app, answer, Date.now() + PLATFORM_TIMEOUT_MS));
  if (result?.kind === 'rate-limited' || result?.kind === 'unknown' || result?.kind === 'not-sent')
    throw new Error('The answer to a command could not be posted yet.');
}

async function answerOf(log: Log, key: string, body: CommandOf<'chat.enquire'>): Promise<Post> {
  const outcome = await log.commands
    .submit<{ text: string }>('coordinator', { key, body }, AbortSignal.timeout(ANSWER_WAIT_MS))
    .catch(() => undefined);
  return { id: key, to: { ...body.place, onlyFor: body.sender }, format: 'markdown', text: answerToEnquiry(outcome) };
}
