import { MAX_HISTORY_TURNS, type ModelSettings } from '@onedoor/contracts';
import type { PastTurn } from '../../protocol.ts';
import { cutTo } from '../../tools/cut-to.ts';
import type { Execution } from '../../worker/execution.ts';
import { callModel } from './call-model.ts';
import { ContextOverflow } from './faults.ts';
import { type Past, spoken } from './messages.ts';

/** Well before the oldest would drop out of what a runner reads. */
const MAX_UNSUMMARISED_TURNS = MAX_HISTORY_TURNS - 10;
const MAX_KEPT_TURNS = 10;
const MIN_EXCERPT_LENGTH = 400;
const INSTRUCTIONS =
  'Summarise this conversation for the assistant who will continue it. Keep names, facts, decisions, identifiers and open tasks, and who said what. Answer with the summary alone.';

const transcriptOf = ({ author, text, response = '(no answer)' }: PastTurn): string =>
  `${spoken(author, text)}\nAssistant: ${response}\n`;

/** How many of the oldest turns must go into the summary. It makes room for many more, so that this stays rare. */
export function turnsToSummarise(turns: PastTurn[], budget: number): number {
  const lengths = turns.map((turn) => transcriptOf(turn).length);
  if (turns.length < MAX_UNSUMMARISED_TURNS && lengths.reduce((sum, length) => sum + length, 0) <= budget) return 0;
  let kept = 0;
  const newestToGo = lengths.findLastIndex((length, index) => {
    kept += length;
    return kept > budget / 3 || turns.length - index > MAX_KEPT_TURNS;
  });
  return newestToGo + 1;
}

/**
 * Folds the oldest `count` turns into the session's summary, in excerpts that the model can take.
 * Where it cannot, the turn goes ahead without them. Nothing is recorded then, so a later turn tries again.
 */
export async function summarise(
  execution: Execution,
  settings: ModelSettings,
  past: Past,
  count: number,
  budget: number,
): Promise<Past> {
  let { summary } = past;
  let limit = budget;
  const waiting = past.turns.slice(0, count);
  while (waiting.length > 0) {
    let length = 0;
    const over = waiting.findIndex((turn, index) => {
      length += transcriptOf(turn).length;
      return index > 0 && length > limit;
    });
    const taken = over === -1 ? waiting : waiting.slice(0, over);
    const throughTurn = taken.at(-1)?.turn ?? 0;
    const excerpt = cutTo(taken.map(transcriptOf).join('\n'), limit);
    const content = summary ? `Summary so far:\n${cutTo(summary, limit)}\n\nSince then:\n${excerpt}` : excerpt;
    try {
      const prompt = { system: INSTRUCTIONS, messages: [{ role: 'user', content } as const], tools: [], shown: false };
      const { text } = await callModel(execution, settings, `summary/${throughTurn}`, prompt);
      // An empty summary would erase all that came before.
      if (text.trim() === '') break;
      summary = cutTo(text, budget / 3);
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      limit = Math.min(limit, excerpt.length) / 2;
      if (limit < MIN_EXCERPT_LENGTH) break;
      continue;
    }
    await execution.host.saveSummary({ throughTurn, summary });
    waiting.splice(0, taken.length);
  }
  return { summary, turns: past.turns.slice(count) };
}
