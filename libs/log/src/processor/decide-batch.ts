import { type Command, digestOf, messageOf, type Outcome, refuse } from '@onedoor/contracts';
import { prettifyError, ZodError } from 'zod';
import { cleanJson } from '../clean-json.ts';
import { boundedKey, type Draft } from './draft.ts';
import { applyEvent, isLoopEvent, LoopEvent, OUTCOMES } from './outcomes.ts';
import type { Decision, Input, Rules } from './service.ts';
import { traceOfEntry } from './traces.ts';

const MAX_REASON_LENGTH = 500;

/** An input, or the reason why it cannot be decided. */
export interface Entry {
  envelope?: Omit<Command, 'body'>;
  trace?: string;
  input: Input<unknown, unknown> | { kind: 'rejected'; reason: string };
}

export interface Decided {
  eventsAsJson: string[];
  replies: { subject: string; outcome: Outcome }[];
  /** The first entry whose decision threw. The draft is of no use then. */
  failure?: { entry: Entry; error: unknown };
}

export function rejection(error: unknown): Entry['input'] {
  const reason = error instanceof ZodError ? prettifyError(error) : messageOf(error);
  return { kind: 'rejected', reason: reason.slice(0, MAX_REASON_LENGTH) };
}

/** Decides a batch in order, each entry seeing the changes of those before it. The same batch gives the same result. */
export function decideBatch(
  rules: Rules,
  entries: Entry[],
  commit: { id: string; nowMs: number },
  draft: Draft,
): Decided {
  const decided: Decided = { eventsAsJson: [], replies: [] };
  let cause: string | undefined;
  let trace: string | undefined;
  let entryIndex = 0;
  let idsMade = 0;
  // Made from the entry's place, so that a wrong guess in one entry does not rename what later ones create.
  const newId = (prefix: string): string =>
    `${prefix}_${commit.id}${entryIndex.toString(36).padStart(3, '0')}${(idsMade++).toString(36)}`;

  const decision: Decision<{ type: string }> = {
    nowMs: commit.nowMs,
    get: (table, key) => draft.get(table, key),
    need: (table, key) => draft.need(table, key),
    newId,
    random: () => Number.parseInt(digestOf(newId('')).slice(0, 8), 16) / 2 ** 32,
    resumeTrace(kept) {
      trace = kept;
    },
    emit(event) {
      const valid = (isLoopEvent(event) ? LoopEvent : rules.events).parse(event);
      const recorded = Object.assign(valid, { atMs: commit.nowMs, cause }, trace ? { trace } : undefined);
      const json = JSON.stringify(recorded);
      const clean = cleanJson(json);
      applyEvent(rules, clean === json ? recorded : JSON.parse(clean), draft);
      decided.eventsAsJson.push(clean);
    },
  };

  for (const entry of entries) {
    cause = entry.envelope?.key && boundedKey(entry.envelope.key);
    trace = traceOfEntry(rules, entry, draft);
    idsMade = 0;
    try {
      const outcome = settle(rules, entry, decision);
      if (entry.envelope?.replyTo) decided.replies.push({ subject: entry.envelope.replyTo, outcome });
    } catch (error) {
      // It may only have met a wrong guess. Carrying on finds the rows that the other entries need.
      decided.failure ??= { entry, error };
    }
    entryIndex++;
  }
  return decided;
}

function settle(rules: Rules, { envelope, input }: Entry, decision: Decision<{ type: string }>): Outcome {
  const emit: (event: LoopEvent) => void = decision.emit;
  const first = envelope?.key ? decision.get(OUTCOMES[rules.name], envelope.key) : undefined;
  if (first) {
    if (first.fingerprint === envelope?.fingerprint) return first.outcome;
    return refuse('key_reused', 'This idempotency key was used for another request. Use a new key for a new request.');
  }
  if (input.kind === 'rejected') emit({ type: 'input.rejected', reason: input.reason });
  const outcome =
    input.kind === 'rejected' ? refuse('invalid', input.reason) : (rules.decide(input, decision) ?? { result: {} });
  if (envelope?.key) emit({ type: 'command.settled', fingerprint: envelope.fingerprint, outcome });
  return outcome;
}
