import type { ChannelKind } from './channel.ts';
import type { Switches } from './switches.ts';

type ScopeByKind = Record<ChannelKind, string>;

export const HISTORY_SCOPES: ScopeByKind = {
  channel: 'channels:history',
  group: 'groups:history',
  im: 'im:history',
  mpim: 'mpim:history',
};
export const READ_SCOPES: ScopeByKind = {
  channel: 'channels:read',
  group: 'groups:read',
  im: 'im:read',
  mpim: 'mpim:read',
};
export const MANAGE_SCOPES: ScopeByKind = {
  channel: 'channels:manage',
  group: 'groups:write',
  im: 'im:write',
  mpim: 'mpim:write',
};

const USUAL_SCOPES = [
  ...[HISTORY_SCOPES, READ_SCOPES, MANAGE_SCOPES].flatMap((scopes) => Object.values(scopes)),
  'app_mentions:read',
  'channels:join',
  'chat:write',
  'chat:write.customize',
  'files:read',
  'files:write',
  'users:read',
  'users:read.email',
];

export function grantedScopes({ extraScopes, withheldScopes }: Switches): string[] {
  return [...USUAL_SCOPES, ...extraScopes].filter((scope) => !withheldScopes.includes(scope));
}

export function hasScope({ extraScopes, withheldScopes }: Switches, scope: string): boolean {
  return !withheldScopes.includes(scope) && (USUAL_SCOPES.includes(scope) || extraScopes.includes(scope));
}
