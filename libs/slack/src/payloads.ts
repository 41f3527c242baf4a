import { type Translation, translateEvent } from './translate.ts';

/**
 * Turns whatever Slack sends into a command: an event's envelope, an interaction's decoded `payload`,
 * or a slash command's fields. They look the same over HTTP and over Socket Mode.
 */
export function translatePayload(payload: unknown, nowMs: number): Translation {
  return translateEvent(payload, nowMs);
}
