import { type ModelSettings, OnedoorError } from '@onedoor/contracts';
import { listSkills } from '../../tools/skills.ts';
import { openToolbox } from '../../tools/toolbox.ts';
import type { Execution } from '../../worker/execution.ts';
import { callModel, type Reply } from './call-model.ts';
import { BadRequest, ContextOverflow } from './faults.ts';
import { type Conversation, isMedia, lengthOf, messagesOf, type Round } from './messages.ts';
import { summarise, turnsToSummarise } from './summariser.ts';
import { systemPromptOf } from './system-prompt.ts';

const DEFAULT_CONTEXT_TOKENS = 128_000;
/** History may fill half of the context, at a cautious three characters a token. */
const HISTORY_CHARACTERS_PER_TOKEN = 1.5;
const MIN_RESULT_LENGTH = 1000;

// The SDK's warnings would print on every call to a model that it does not know.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** The tool loop. Every model call and tool call is a step, so a later attempt replays its way back to where this was. */
export async function modelDriver(execution: Execution): Promise<string> {
  const { job, plan, stepId } = execution;
  const { baseDir, skills: skillPaths = [], model } = job.definition.driver;
  const settings = model as ModelSettings;
  const skills = await listSkills(baseDir, skillPaths);
  const [system, toolbox] = await Promise.all([systemPromptOf(execution, skills), openToolbox(execution, skills)]);

  const budget = (settings.contextTokens ?? DEFAULT_CONTEXT_TOKENS) * HISTORY_CHARACTERS_PER_TOKEN;
  const past = { summary: job.summary, turns: job.history };
  const rounds: Round[] = [];
  const conversation: Conversation = {
    past: await summarise(execution, settings, past, turnsToSummarise(past.turns, budget), budget),
    latest: { author: job.sender.name, text: job.text, attachments: job.attachments },
    plan,
    rounds,
    maxLength: budget,
    withheld: new Set(),
  };

  /** Changes what the provider refused, if anything can. The same prompt is never sent twice. */
  async function mend(error: unknown): Promise<boolean> {
    if (error instanceof BadRequest) return withholdMedia(conversation);
    if (!(error instanceof ContextOverflow)) return false;
    const { turns } = conversation.past;
    if (turns.length === 0) return cutTexts(conversation) || withholdMedia(conversation);
    conversation.past = await summarise(execution, settings, conversation.past, turns.length, budget);
    return true;
  }

  for (;;) {
    const round = rounds.length + 1;
    const prompt = { system, messages: messagesOf(conversation), tools: toolbox.offered, shown: true };
    let reply: Reply;
    try {
      reply = await callModel(execution, settings, `model/${round}`, prompt);
    } catch (error) {
      if (await mend(error)) continue;
      throw error;
    }
    if (reply.calls.length === 0) return answerOf(reply);
    const results = reply.calls.map(async (call, index) => ({
      call,
      outcome: await toolbox.call(call, stepId(`tool/${round}/${index}`)),
    }));
    rounds.push({ messages: reply.messages, results: await Promise.all(results) });
  }
}

function cutTexts(conversation: Conversation): boolean {
  const length = (): number => lengthOf(messagesOf(conversation));
  const before = length();
  while (conversation.maxLength > MIN_RESULT_LENGTH && length() >= before) conversation.maxLength /= 2;
  return length() < before;
}

/** Leaves out the images and PDFs of one message, the oldest first. */
function withholdMedia({ past, latest, withheld }: Conversation): boolean {
  const media = [...past.turns, latest]
    .map(({ attachments = [] }) => attachments.filter((file) => isMedia(file) && !withheld.has(file)))
    .find((files) => files.length > 0);
  for (const file of media ?? []) withheld.add(file);
  return media !== undefined;
}

function answerOf({ text, finishReason }: Reply): string {
  if (finishReason === 'content-filter')
    throw new OnedoorError('model.filtered', "The model's provider withheld the answer.");
  if (finishReason === 'length')
    return `${text}\n\n_(Cut off at the model's output limit, \`model.maxOutputTokens\`.)_`;
  return text;
}
