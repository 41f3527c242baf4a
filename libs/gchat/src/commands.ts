import type { Translation } from '@onedoor/contracts';
import type { Directory } from './directory.ts';
import { spaceOf } from './ids.ts';
import type { Interaction } from './interactions.ts';
import { appsMentionedIn } from './message-content.ts';
import type { News } from './payloads.ts';
import { translate } from './translate.ts';
import { isDirect } from './wire.ts';

/** Notes who is behind the news before its commands exist, so that whoever then asks will find them. */
export async function commandsOf(news: News, directory: Directory): Promise<Translation[]> {
  const interaction = news.kind === 'interaction' ? news.interaction : undefined;
  const message = news.kind === 'overheard' ? news.message : interaction?.message;
  const actor = interaction?.user ?? message?.sender;
  const space = interaction?.space?.name ?? (message && spaceOf(message.name));

  const us = interaction && selfIn(interaction);
  if (us) await directory.noteSelf(us);
  const self = message && (us ?? (await directory.self()));
  let outsider = true;
  if (actor && space && actor.name !== self && interaction?.type !== 'REMOVED_FROM_SPACE') {
    if (actor.type !== 'BOT') await directory.note(actor, space);
    outsider = await directory.isOutsider(actor, space, interaction?.space);
  }
  return translate(news, { nowMs: Date.now(), self, outsider });
}

/** In a space, a message reaches an app by mentioning it. So if it mentions only one, that is us. */
function selfIn({ type, message, space }: Interaction): string | undefined {
  if (!message || !space || isDirect(space) || message.matchedUrl || message.slashCommand) return undefined;
  const apps = type === 'MESSAGE' || type === 'ADDED_TO_SPACE' ? appsMentionedIn(message) : [];
  return apps.length === 1 ? apps[0]?.name : undefined;
}
