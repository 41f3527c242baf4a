import { explain } from '@onedoor/audit';
import { loadConfig } from '@onedoor/config';
import { type Caller, Email, nameOfCaller, OnedoorError, signInLink } from '@onedoor/contracts';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { parseFlag, print, printTable, remark } from '../output.ts';
import { LINK_READERS } from '../system/links.ts';

export function signIn(options: ClientOptions & { user?: string; config?: string }): Promise<void> {
  const { user, config } = options;
  const holder: Caller = user ? { kind: 'person', email: parseFlag('--user', Email, user), member: true } : OPERATOR;
  return withClient(options, async ({ log, up }) => {
    const url = up ? (up.publicUrl ?? up.url) : loadConfig({ file: config, runsAgents: false, secrets: [] }).url;
    if (!url) throw new OnedoorError('cli.no_url', 'Set "url" in the config to the address of the console.');
    remark(`This link signs in ${user ? `as ${nameOfCaller(holder)}` : 'an admin'}. It works once, within an hour.`);
    print(signInLink(url, log.secrets, holder, Date.now()));
  });
}

export function why(link: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const found = await explain(db, LINK_READERS, OPERATOR, link);
    if ('refused' in found) throw new OnedoorError(found.refused, found.message);
    const rows = found.timeline.map(({ at, title, detail }) => [at ?? '', detail ? `${title}. ${detail}` : title]);
    printTable(['TIME', 'WHAT HAPPENED'], rows, 'Nothing is recorded.');
    if (found.retryable) remark(`To ask again: onedoor runs retry ${found.run_id}`);
    for (const partId of found.dead_letters) remark(`To send it again: onedoor dead-letters retry ${partId}`);
  });
}

export function retryRun(runId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    const retried = await submit<{ runId: string }>('coordinator', { type: 'run.retry', caller: OPERATOR, runId });
    remark(`It runs again as ${retried.runId}.`);
  });
}
