import type { CommandOf, LoginRow } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';
import type { Decision, SliceEvolvers } from '../decision.ts';

export const logins: Table<LoginRow> = { name: 'logins' };

export const loginEvolvers = {
  'login.started': ({ loginId, holder, expiresAtMs }, rows) => rows.put(logins, loginId, { holder, expiresAtMs }),
  'login.ended': ({ loginId }, rows) => rows.delete(logins, loginId),
} satisfies SliceEvolvers;

export function startLogin(command: CommandOf<'login.start'>, decision: Decision): undefined {
  decision.emit({ ...command, type: 'login.started' });
}

export function endLogin({ loginId }: CommandOf<'login.end'>, decision: Decision): undefined {
  const login = decision.get(logins, loginId);
  if (login) decision.emit({ type: 'login.ended', loginId, holder: login.holder });
}
