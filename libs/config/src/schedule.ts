import { messageOf, type Schedule } from '@onedoor/contracts';
import { closest } from 'fastest-levenshtein';
import ms from 'ms';
import { z } from 'zod';
import { instantsOf, nextFire, offsetMsAt } from './next-fire.ts';
import { Duration, Text } from './values.ts';

const CRON_FORM = 'Write minute, hour, day of month, month and weekday, such as "0 9 * * 1-5". Six fields give seconds';
const MAX_INTERVAL_MS = 3650 * 24 * 3600_000;

function faultOfCron(cron: string): string | undefined {
  const fields = cron.split(' ').length;
  if (fields !== 5 && fields !== 6 && !/^@\w+$/.test(cron)) return `has ${fields} field${fields === 1 ? '' : 's'}`;
  // Croner would take it for a date.
  if (cron.includes(':')) return 'holds a ":"';
  try {
    return nextFire({ cron, timezone: 'UTC' }, Date.now()) === undefined ? 'names a day that never comes' : undefined;
  } catch (error) {
    return `is not a cron line (${messageOf(error).replace(/^CronPattern: /, '')})`;
  }
}

const CronLine = Text.max(200)
  .overwrite((line) => line.toLowerCase().replace(/\s+/g, ' '))
  .superRefine((line, context) => {
    const fault = faultOfCron(line);
    if (fault) context.addIssue(`${fault}. ${CRON_FORM}`);
  });

function faultOfZone(zone: string): string | undefined {
  try {
    offsetMsAt(zone, 0);
    // Such as EST or BST, which the system knows, but not as the zone that people mean.
    if (!/^[a-z]{3}$/i.test(zone) || /^(utc|gmt)$/i.test(zone)) return undefined;
    return 'is an abbreviation, which can mean several zones. Name a city, such as America/New_York';
  } catch {
    const zones = Intl.supportedValuesOf('timeZone');
    const city = `/${zone.split('/').at(-1)?.replaceAll(' ', '_')}`.toLowerCase();
    const meant = zones.find((known) => known.toLowerCase().endsWith(city)) ?? closest(zone, zones);
    return `is not a time zone. Name a region and a city. Did you mean "${meant}"?`;
  }
}

const Zone = Text.max(100).superRefine((zone, context) => {
  const fault = faultOfZone(zone);
  if (fault) context.addIssue(fault);
});

const Moment = Text.overwrite((text) =>
  text.toUpperCase().replace(/[ T](\d\d:\d\d)(:\d\d)?/, (_all, minutes, seconds = ':00') => `T${minutes}${seconds}`),
).pipe(z.iso.datetime({ local: true, offset: true, error: 'must be a date and a time, such as "2030-03-01T09:00"' }));

/** The keys that say when. `scheduleOf` makes one schedule of them. */
export const scheduleShape = {
  cron: CronLine.optional(),
  every: Duration.pipe(z.number().min(1000, 'must be 1s or more').max(MAX_INTERVAL_MS, 'must be 10 years or less'))
    .optional()
    .describe('An interval, such as "15m".'),
  at: Moment.optional(),
  timezone: Zone.optional().describe('For cron and at. UTC unless stated.'),
};

export function scheduleOf(
  { cron, every, at, timezone = 'UTC' }: z.infer<z.ZodObject<typeof scheduleShape>>,
  context: z.RefinementCtx,
): Schedule {
  if ([cron, every, at].filter((way) => way !== undefined).length !== 1) {
    context.addIssue('needs exactly one of cron, every, at');
    return z.NEVER;
  }
  if (cron !== undefined) return { cron, timezone };
  if (every !== undefined) return { everyMs: every };
  const [atMs = 0] = /(Z|[+-]\d\d:\d\d)$/.test(at ?? '')
    ? [Date.parse(at ?? '')]
    : instantsOf(timezone, Date.parse(`${at}Z`));
  return { atMs: Math.max(0, atMs) };
}

/** In the largest unit that loses nothing. */
export function wordDuration(durationMs: number): string {
  const short = ms(durationMs);
  if (ms(short as ms.StringValue) === durationMs) return short;
  return durationMs % 60_000 === 0 ? `${durationMs / 60_000}m` : `${durationMs / 1000}s`;
}

/** A schedule in the keys with which it is written. */
export function keysOfSchedule(schedule: Schedule): { cron?: string; timezone?: string; every?: string; at?: string } {
  if ('everyMs' in schedule) return { every: wordDuration(schedule.everyMs) };
  return 'atMs' in schedule ? { at: new Date(schedule.atMs).toISOString() } : schedule;
}
