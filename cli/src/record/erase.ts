import { erase, type Subject } from '@onedoor/audit';
import { OnedoorError } from '@onedoor/contracts';
import { checkpointOf, type Database, migrate } from '@onedoor/db';
import { forgetPerson } from '@onedoor/gchat';
import { EVENTS, eventSubject, type Log, lastSequenceOf, rebuild } from '@onedoor/log';
import { type ClientOptions, submit } from '../client.ts';
import { print, remark } from '../output.ts';
import { RULES, WRITERS } from '../system/rules.ts';
import { asPerson } from './audit.ts';
import { rootKeyOf, runningServices, withRecord } from './stores.ts';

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
  return withRecord({ ...options, rootKey }, async (record) => {
    const [stores, { log }] = [{ ...record, rules: RULES }, record];
    let asked: Promise<string[]> | undefined;
    const runs = async (service: string): Promise<boolean> => {
      asked ??= runningServices(log);
      return (await asked).includes(service);
    };
    // Open work is read from the tables, which a crash can leave behind the log.
    const behind = await writersAheadOfTables(record);
    if ((await Promise.all(behind.map(runs))).includes(false)) await rebuild(stores);

    const { events, files, ended, names } = await erase(stores, subject, async (to, body) => {
      if (await runs(to)) return submit(log, to, body);
      const message = 'Some of that work is still open, and must be ended first. Start Onedoor, and erase again.';
      throw new OnedoorError('erase.open_work', message);
    });
    for (const name of names) await forgetPerson(log.secrets, name);
    if (ended.length > 0) remark(`Ended the work that needed that text: ${ended.join(', ')}.`);
    if (events === 0) return print('Nothing matches, or it is erased already. "onedoor audit" takes the same filters.');
    print(`Erased the text of ${events} events, and ${files} files.`);
    remark(
      'No view, replay or new export has it. To take it out of the log too, stop Onedoor and run "onedoor compact".',
    );
  });
}

async function writersAheadOfTables({ log, db }: { log: Log; db: Database }): Promise<string[]> {
  await migrate(db);
  const ahead: string[] = [];
  for (const writer of WRITERS)
    if ((await lastSequenceOf(log, EVENTS, eventSubject(writer))) > (await checkpointOf(db, writer)))
      ahead.push(writer);
  return ahead;
}
