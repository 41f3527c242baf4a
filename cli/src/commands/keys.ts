import { type Caller, Email, Handle, hashOfApiKey, nameOfCaller, newApiKey, OnedoorError } from '@onedoor/contracts';
import { type ClientOptions, withClient } from '../client.ts';
import { parseFlag, print, printTable, remark } from '../output.ts';

interface CreateOptions extends ClientOptions {
  user?: string;
  app?: string;
  types?: string;
}

function holderOf({ user, app, types }: CreateOptions): Caller {
  if (user && !app && !types) return { kind: 'person', email: parseFlag('--user', Email, user) };
  if (app && types && !user) {
    const names = types.split(',').map((type) => parseFlag('--types', Handle, type.trim()));
    return { kind: 'app', name: parseFlag('--app', Handle, app), types: names };
  }
  throw new OnedoorError('cli.bad_flag', 'Give either --user EMAIL, or --app NAME with --types TYPE,TYPE.');
}

export function createKey(options: CreateOptions): Promise<void> {
  const holder = holderOf(options);
  return withClient(options, async ({ submit }) => {
    const key = newApiKey();
    const { keyId } = await submit<{ keyId: string }>('coordinator', {
      type: 'key.create',
      hash: hashOfApiKey(key),
      holder,
    });
    remark(`Created ${keyId} for ${nameOfCaller(holder)}. Only its hash is stored, so keep it now.`);
    print(key);
  });
}

export function listKeys(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const keys = (await db.selectFrom('api_keys').select('data').execute()).map(({ data }) => data);
    const rows = keys
      .sort((a, b) => a.createdAtMs - b.createdAtMs)
      .map(({ keyId, holder, createdAtMs, revoked }) => [
        keyId,
        nameOfCaller(holder),
        new Date(createdAtMs).toISOString(),
        revoked ? 'revoked' : 'active',
      ]);
    printTable(['ID', 'HOLDER', 'CREATED', 'STATE'], rows, 'There are no keys.');
  });
}

export function revokeKey(keyId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    // It would be stored in the log.
    if (!keyId.startsWith('key_'))
      throw new OnedoorError('cli.bad_flag', 'Give the id that "onedoor keys list" shows, not the key itself.');
    await submit('coordinator', { type: 'key.revoke', keyId });
    remark(`Revoked ${keyId}.`);
  });
}
