import type { Environment } from '@onedoor/config';
import { messageOf } from '@onedoor/contracts';
import { openDatabase } from '@onedoor/db';
import { connectLog, type Log } from '@onedoor/log';
import { createLogger } from '@onedoor/telemetry';
import { sql } from 'kysely';
import { findRunningUp, readRootKey } from '../system/running-up.ts';
import type { Finding } from './platform-setup.ts';

const HEALTH_TIMEOUT_MS = 3000;

/** Gives the connection to NATS too, if there is one. The caller closes it. */
export async function checkServers(
  dataDir: string,
  environment: Environment,
): Promise<{ findings: Finding[]; log?: Log }> {
  const up = findRunningUp(dataDir);
  const { natsUrl = environment.NATS_URL, databaseUrl = environment.DATABASE_URL } = up ?? {};
  const rootKey = environment.ONEDOOR_SECRET || readRootKey(dataDir);
  const ownServer = (subject: string): Finding => ({
    subject,
    verdict: 'note',
    text: '"onedoor up" starts a private one',
  });
  const [nats, postgres, services] = await Promise.all([
    natsUrl ? checkNats(natsUrl, environment, rootKey) : { finding: ownServer('NATS'), log: undefined },
    databaseUrl ? checkPostgres(databaseUrl) : ownServer('Postgres'),
    up ? checkServices(up.url) : [],
  ]);
  return { findings: [nats.finding, postgres, ...services], log: nats.log };
}

async function checkNats(
  url: string,
  files: Environment,
  rootKey: string | undefined,
): Promise<{ finding: Finding; log?: Log }> {
  const subject = 'NATS';
  try {
    const logger = createLogger('terminal').child({}, { level: 'silent' });
    const log = await connectLog({ url, files, rootKey, logger, patienceMs: 0 });
    return { finding: { subject, verdict: 'ok', text: `version ${log.nats.info?.version}` }, log };
  } catch (error) {
    const isUnused = /(store|stream) not found/.test(messageOf(error));
    const text = isUnused ? 'it answers, and Onedoor has not used it yet' : messageOf(error);
    return { finding: { subject, verdict: isUnused ? 'ok' : 'fault', text } };
  }
}

async function checkPostgres(url: string): Promise<Finding> {
  const [subject, db] = ['Postgres', openDatabase(url)];
  try {
    const { rows } = await sql<{ server_version: string }>`show server_version`.execute(db);
    return { subject, verdict: 'ok', text: `version ${rows[0]?.server_version}` };
  } catch (error) {
    const text = `cannot connect (${messageOf(error)}). Check DATABASE_URL, and that the server runs`;
    return { subject, verdict: 'fault', text };
  } finally {
    await db.destroy();
  }
}

async function checkServices(url: string): Promise<Finding[]> {
  const subject = 'Onedoor';
  try {
    const response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) });
    if (response.ok) return [{ subject, verdict: 'ok', text: `ready at ${url}` }];
    const { services } = (await response.json()) as { services: Record<string, string> };
    return Object.entries(services)
      .filter(([, state]) => !['up', 'leading', 'standby'].includes(state))
      .map(([name, state]) => ({ subject: name, verdict: 'fault', text: state }));
  } catch (error) {
    return [{ subject, verdict: 'fault', text: `${url} does not answer (${messageOf(error)}). Restart "onedoor up"` }];
  }
}
