import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { snapshotOf } from './databases.ts';
import { messagesOf, withLog } from './stored.ts';

/** Runs a command that must succeed, and gives its standard output. */
export async function succeed(onedoor, args, options) {
  const { code, stdout, stderr } = await onedoor.cli(args, options);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** Without the checkpoints, which each takeover moves. */
export async function tablesOf(onedoor) {
  const { checkpoints: _, ...tables } = await snapshotOf(onedoor.stores.databaseUrl);
  return Object.fromEntries(Object.entries(tables).sort(([a], [b]) => a.localeCompare(b)));
}

/** An archive as text, with its files decoded. */
export function textOfArchive(bytes) {
  const entries = gunzipSync(bytes)
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return entries.map((entry) => entry.json ?? Buffer.from(entry.bytes ?? '', 'base64').toString()).join('\n');
}

/** The names of the streams that hold this text. */
export function streamsHolding(onedoor, text) {
  return withLog(onedoor.stores.natsUrl, async (log) => {
    const found = [];
    for await (const name of log.manager.streams.names())
      if ((await messagesOf(log, name)).some((message) => message.includes(text))) found.push(name);
    return found.sort();
  });
}

export function tablesHolding(tables, text) {
  return Object.keys(tables).filter((name) => JSON.stringify(tables[name]).includes(text));
}
