import { type ModelSettings, OnedoorError } from '@onedoor/contracts';
import { listSkills } from '../../tools/skills.ts';
import { openToolbox } from '../../tools/toolbox.ts';
import type { Execution } from '../../worker/execution.ts';
import { callModel, type Reply } from './call-model.ts';
import { ContextOverflow } from './faults.ts';
import { lengthOf, pastMessages, type Round, turnMessages } from './messages.ts';
import { type Past, summarise, turnsToSummarise } from './summariser.ts';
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
  let past: Past = { summary: job.summary, turns: job.history };
  past = await summarise(execution, settings, past, turnsToSummarise(past.turns, budget), budget);
  const rounds: Round[] = [];
  let maxLength = budget;

  /** Makes the prompt shorter, if anything can. The same prompt is never sent twice. */
  async function shrink(): Promise<boolean> {
    if (past.turns.length > 0) {
      past = await summarise(execution, settings, past, past.turns.length, budget);
      return true;
    }
    const length = (): number => lengthOf(turnMessages(job, plan, rounds, maxLength));
    const before = length();
    while (maxLength > MIN_RESULT_LENGTH && length() >= before) maxLength /= 2;
    return length() < before;
  }

  for (;;) {
    const round = rounds.length + 1;
    const messages = [...pastMessages(past.summary, past.turns), ...turnMessages(job, plan, rounds, maxLength)];
    let reply: Reply;
    try {
      reply = await callModel(execution, settings, `model/${round}`, {
        system,
        messages,
        tools: toolbox.offered,
        shown: true,
      });
    } catch (error) {
      if (error instanceof ContextOverflow && (await shrink())) continue;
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

function answerOf({ text, finishReason }: Reply): string {
  if (finishReason === 'content-filter')
    throw new OnedoorError('model.filtered', "The model's provider withheld the answer.");
  if (finishReason === 'length')
    return `${text}\n\n_(Cut off at the model's output limit, \`model.maxOutputTokens\`.)_`;
  return text;
}
