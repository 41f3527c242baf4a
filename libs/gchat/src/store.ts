import type { Signer } from '@onedoor/contracts';
import { GCHAT, tailOf } from './ids.ts';

/** The sealed store that every service shares. */
export interface Store extends Signer {
  get(scope: string, name: string): Promise<string | undefined>;
  set(scope: string, name: string, value: string): Promise<void>;
  delete(scope: string, name: string): Promise<void>;
  names(scope: string): Promise<string[]>;
}

export const SCOPE = GCHAT;

export const keyOfSelf = (projectNumber: string): string => `self-${projectNumber}`;
export const keyOfUser = (user: string, withEmail: boolean): string =>
  `${withEmail ? 'person' : 'seen'}-${tailOf(user)}`;
export const keyOfEmail = (signer: Signer, email: string): string => `email-${signer.sign('gchat-people', email)}`;

/** Deletes what is known of a person, given by address or as `gchat:users/ID`. */
export async function forgetPerson(store: Store, person: string): Promise<void> {
  // Where Google Chat was never used, this needs no root key.
  if ((await store.names(SCOPE)).length === 0) return;
  const user = person.startsWith(`${GCHAT}:`) ? person : await store.get(SCOPE, keyOfEmail(store, person));
  if (!user) return;
  const { email = person } = JSON.parse((await store.get(SCOPE, keyOfUser(user, true))) ?? '{}');
  for (const key of [keyOfUser(user, true), keyOfUser(user, false), keyOfEmail(store, email)])
    await store.delete(SCOPE, key);
}
