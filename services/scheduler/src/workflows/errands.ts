import type { CoordinatorCommand } from '@onedoor/contracts';
import type { Log, Table } from '@onedoor/log';
import type { Decision } from '../decision.ts';

// An errand is a command for the coordinator. Its row lasts until the coordinator has decided it.

export type ErrandEffect = { kind: 'errand'; errandId: string; command: CoordinatorCommand };
export type ErrandResult = { kind: 'errand'; errandId: string };

export const errands: Table<{ errandId: string; command?: CoordinatorCommand }, ErrandEffect> = {
  name: 'errands',
  effect: ({ errandId, command }) => command && { id: 'submit', kind: 'errand', errandId, command },
};

export function sendErrand(decision: Decision, command: CoordinatorCommand): void {
  decision.emit({ type: 'errand.requested', errandId: decision.newId('err'), content: command });
}

export function closeErrand({ errandId }: ErrandResult, decision: Decision): void {
  if (decision.get(errands, errandId)) decision.emit({ type: 'errand.done', errandId });
}

/** Returns the function that gives it up, which is the only way for it to fail. */
export function runErrand(
  log: Log,
  { errandId, command }: ErrandEffect,
  finish: (result: ErrandResult) => void,
): () => void {
  const aborter = new AbortController();
  log.commands.submit('coordinator', { key: `errand:${errandId}`, body: command }, aborter.signal).then(
    () => finish({ kind: 'errand', errandId }),
    () => {},
  );
  return () => aborter.abort('superseded');
}
