import type { ServiceName } from '@onedoor/contracts';
import { type Span, startSpan } from '@onedoor/telemetry';
import type { Entry } from './decide-batch.ts';
import type { RowReader, Rows, Rules } from './service.ts';

// A trace passes from an input to its events, from an event to the rows that it makes, and from a row to its
// effects and timers. No service's rules take part.

export function traceOfRow(row: unknown): string | undefined {
  return (row as { trace?: string } | undefined)?.trace;
}

/** The same rows, but one that is put in a traced table keeps the first trace that it meets. */
export function stamping(rows: Rows, trace: string): Rows {
  return {
    get: (table, key) => rows.get(table, key),
    need: (table, key) => rows.need(table, key),
    patch: (table, key, change) => rows.patch(table, key, change),
    delete: (table, key) => rows.delete(table, key),
    put: (table, key, row) => rows.put(table, key, table.traced && !traceOfRow(row) ? { ...row, trace } : row),
  };
}

export function traceOfEntry(rules: Rules, { trace, input }: Entry, rows: RowReader): string | undefined {
  if (input.kind !== 'due') return trace;
  const table = rules.tables.find(({ name, traced }) => traced && name === input.table);
  return table && traceOfRow(rows.get(table, input.key));
}

/** Opens a span for each input that came with a trace, and makes it the parent of that input's events. */
export function startDecisionSpans(service: ServiceName, entries: Entry[]): Span[] {
  return entries.flatMap((entry) => {
    const { trace: parent, input } = entry;
    if (!parent || !startSpan) return [];
    const subject = input.kind === 'command' ? input.command : input.kind === 'event' ? input.event : undefined;
    const name = `${service} ${(subject as { type?: string } | undefined)?.type ?? input.kind}`;
    const span = startSpan(name, { parent, kind: 'consumer' });
    entry.trace = span.trace;
    return [span];
  });
}
