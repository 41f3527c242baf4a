import { type AuditEntry, type AuditFilter, latestAudit, streamAudit } from '@onedoor/audit';
import { parseDurationMs } from '@onedoor/config';
import { lastSequence } from '@onedoor/log';
import { z } from 'zod';
import type { ClientOptions } from '../client.ts';
import { parseFlag, print } from '../output.ts';
import { withRecord } from './stores.ts';

interface AuditOptions extends ClientOptions, Pick<AuditFilter, 'agent' | 'person' | 'session' | 'run' | 'type'> {
  since?: string;
  until?: string;
  limit?: string;
  json?: boolean;
  follow?: boolean;
}

const Time = z
  .string()
  .transform((text) =>
    /^\s*\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.trim()) : Date.now() - (parseDurationMs(text) ?? Number.NaN),
  )
  .pipe(z.number('must be a time such as 2027-01-02T09:00:00Z, or an age such as 15m or 7d'))
  .optional();
const Limit = z.coerce.number('must be a number').int('must be a whole number').min(1, 'must be 1 or more').optional();

/** Names of platforms' users keep their case. */
export function asPerson(text: string): string {
  return text.includes('@') ? text.trim().toLowerCase() : text.trim();
}

export function audit(options: AuditOptions): Promise<void> {
  const filter: AuditFilter = {
    agent: options.agent?.trim().toLowerCase(),
    person: options.person && asPerson(options.person),
    session: options.session?.trim(),
    run: options.run?.trim(),
    type: options.type?.trim().toLowerCase(),
    fromMs: parseFlag('--since', Time, options.since),
    toMs: parseFlag('--until', Time, options.until),
  };
  const limit = parseFlag('--limit', Limit, options.limit);
  const show = (entry: AuditEntry): void => print(options.json ? JSON.stringify(entry) : lineOf(entry));
  return withRecord(options, async (stores) => {
    const ended = new AbortController();
    process.once('SIGINT', () => ended.abort()).stdout.on('error', () => ended.abort());
    const head = await lastSequence(stores.log);
    if (limit) for (const entry of await latestAudit(stores, filter, { head, limit })) show(entry);
    const range = { afterSequence: limit ? head : 0, head: options.follow ? Infinity : head };
    for await (const entry of streamAudit(stores, filter, range, ended.signal)) show(entry);
  });
}

function lineOf({ at, type, agent, person, asked_by, runs_as, session_id, run_id, facts }: AuditEntry): string {
  const { runId: _run, agentId: _agent, sessionId: _session, person: _person, cause: _cause, ...rest } = facts;
  const by = person === asked_by ? undefined : person;
  const fields = { agent, person: by, asked_by, runs_as, session: session_id, run: run_id, ...rest };
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== null && value !== undefined && typeof value !== 'object')
    .map(([name, value]) => `${name}=${/[\s"]/.test(String(value)) ? JSON.stringify(value) : value}`);
  return [at, type, ...pairs].join(' ');
}
