import { erase, type Subject } from '@onedoor/audit';
import { OnedoorError } from '@onedoor/contracts';
import { Lease } from '@onedoor/db';
import { forgetPerson } from '@onedoor/gchat';
import { compact, type Log, rollCaller } from '@onedoor/log';
import { type ClientOptions, submit } from '../client.ts';
import { print, remark } from '../output.ts';
import { RULES, WRITERS } from '../system/rules.ts';
import { asPerson } from './audit.ts';
import { progressBar } from './progress.ts';
import { rootKeyOf, withRecord } from './stores.ts';

interface EraseOptions extends ClientOptions {
  person?: string;
  session?: string;
  agent?: string;
}

function subjectOf({ person, session, agent }: EraseOptions): Subject {
  const [subject, another] = [
    person?.trim() && { person: asPerson(person) },
    session?.trim() && { sessionId: session.trim() },
    agent?.trim() && { agentId: agent.trim().toLowerCase() },
  ].filter((one) => !!one);
  if (subject && !another) return subject;
  throw new OnedoorError('cli.bad_flag', 'Give exactly one of --person, --session and --agent.');
}

export function eraseText(options: EraseOptions): Promise<void> {
  const subject = subjectOf(options);
  // What Google Chat told of a person is sealed.
  const rootKey = 'person' in subject ? rootKeyOf(options) : undefined;
  return withRecord({ ...options, rootKey }, async (stores) => {
    const { log } = stores;
    let running: Promise<string[]> | undefined;
    const { events, files, ended } = await erase({ ...stores, rules: RULES }, subject, async (to, body) => {
      running ??= runningServices(log);
      if ((await running).length > 0) return submit(log, to, body);
      const message = 'Some of that work is still open, and must be ended first. Start Onedoor, and erase again.';
      throw new OnedoorError('erase.open_work', message);
    });
    if ('person' in subject) await forgetPerson(log.secrets, subject.person);
    if (ended.length > 0) remark(`Ended the work that needed that text: ${ended.join(', ')}.`);
    if (events === 0) return print('Nothing matches, or it is erased already. "onedoor audit" takes the same filters.');
    print(`Erased the text of ${events} events, and ${files} files.`);
    remark(
      'No view, replay or new export has it. To take it out of the log too, stop Onedoor and run "onedoor compact".',
    );
  });
}

async function runningServices(log: Log): Promise<string[]> {
  return [...new Set((await rollCaller(log)()).map(({ service }) => service))];
}

export function compactLog(options: ClientOptions): Promise<void> {
  return withRecord({ ...options, rewriting: ['copying', 'copied'] }, async ({ log, databaseUrl }) => {
    const refuse = (services: string[]): never => {
      const message = `Compacting needs Onedoor to be stopped, and this runs: ${services.join(', ')}. Stop it, and try again. Leave NATS and Postgres running if they are your own.`;
      throw new OnedoorError('compact.running', message);
    };
    const running = await runningServices(log);
    if (running.length > 0) refuse(running);

    // The leases keep out a leader that did not answer, and a second compaction.
    const leases = WRITERS.map((name) => ({ name, lease: new Lease(databaseUrl, () => {}) }));
    try {
      for (const { name, lease } of leases)
        await lease.take(name, { signal: new AbortController().signal, onStandby: () => refuse([name]) });
      await compact(log, WRITERS, progressBar('Compacting'));
    } finally {
      for (const { lease } of leases) lease.release();
    }
    print('The log no longer holds erased text, or commands that were read. Older backups still do.');
  });
}
