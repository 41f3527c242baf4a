import { type CommandOf, idOfApiKey, type Outcome, refuse } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { apiKeys, settingsOf } from './tables.ts';

export function createKey({ hash, holder }: CommandOf<'key.create'>, decision: Decision): Outcome {
  if (holder.kind === 'operator') return refuse('invalid', 'A key belongs to a person or to an application.');
  const typeIds = settingsOf(decision)?.typeIds ?? [];
  const unknown = holder.kind === 'app' && holder.types.find((type) => !typeIds.includes(type));
  if (unknown) {
    return refuse(
      'invalid',
      `There is no agent type "${unknown}". The config defines: ${typeIds.join(', ') || 'none'}.`,
    );
  }
  const keyId = idOfApiKey(hash);
  if (!decision.get(apiKeys, keyId)) decision.emit({ type: 'key.created', keyId, hash, holder });
  return { result: { keyId } };
}

export function revokeKey({ keyId }: CommandOf<'key.revoke'>, decision: Decision): Outcome {
  const key = decision.get(apiKeys, keyId);
  if (!key) return refuse('not_found', `There is no key "${keyId}". "onedoor keys list" shows their ids.`);
  if (!key.revoked) decision.emit({ type: 'key.revoked', keyId });
  return { result: {} };
}
