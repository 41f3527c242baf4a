import { ignored, type Translation } from '@onedoor/contracts';
import { commandOfClick, commandOfSlash } from './controls.ts';
import { translateEvent } from './translate.ts';

const INTERACTIONS = new Set<unknown>([
  'block_actions',
  'view_submission',
  'view_closed',
  'shortcut',
  'message_action',
]);

/**
 * Turns whatever Slack sends into a command: an event's envelope, an interaction's decoded `payload`,
 * or a slash command's fields. They look the same over HTTP and over Socket Mode.
 */
export function translatePayload(payload: unknown, nowMs: number): Translation {
  const { type, command: slash } = (payload ?? {}) as { type?: unknown; command?: unknown };
  if (INTERACTIONS.has(type) || slash !== undefined) {
    const command = slash === undefined ? commandOfClick(payload) : commandOfSlash(payload);
    return command ? { to: 'coordinator', command } : ignored(undefined, 'It is not a button or command of ours.');
  }
  return translateEvent(payload, nowMs);
}
