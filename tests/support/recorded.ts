import { existsSync, readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../../shared/platforms/slack-payloads/', import.meta.url);

export const hasRecordedPayloads = existsSync(FOLDER);
if (!hasRecordedPayloads) console.warn('Skipping the tests of recorded Slack payloads: ../shared is absent.');

export const recordedNames = () =>
  readdirSync(FOLDER).flatMap((name) => (name.endsWith('.json') ? name.slice(0, -5) : []));

/** A recorded payload as Slack would send it. Files named `inner-` hold only the event. */
export function recorded(name) {
  const payload = JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));
  if (!name.startsWith('inner-')) return payload;
  const authorizations = [{ team_id: 'T111', user_id: 'UBOT', is_bot: true }];
  return { type: 'event_callback', team_id: 'T111', event_id: `Ev-${name}`, authorizations, event: payload };
}
