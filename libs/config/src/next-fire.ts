import type { Schedule } from '@onedoor/contracts';
import { Cron } from 'croner';
import { LRUCache } from 'lru-cache';

// Croner matches the wall clock, which is written here as if it were UTC. Zones are applied apart from it, so that
// the hours in which clocks change follow our rules, whatever the host's zone.

const DAY_MS = 24 * 3600_000;

const patterns = new LRUCache<string, Cron>({ max: 1000, memoMethod: (line) => new Cron(line, { utcOffset: 0 }) });
const clocks = new LRUCache<string, Intl.DateTimeFormat>({
  max: 600,
  memoMethod: (timeZone) => new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }),
});
/** Many automations share a schedule, and are due together. */
const answers = new LRUCache<string, { atMs: number | undefined }>({ max: 10_000 });

/** Throws if there is no such zone. */
export function offsetMsAt(timezone: string, atMs: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(clocks.memo(timezone).format(atMs)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function offsetsAround(timezone: string, atMs: number): number[] {
  return [...new Set([offsetMsAt(timezone, atMs - DAY_MS), offsetMsAt(timezone, atMs + DAY_MS)])];
}

/** When clocks show this time: twice in an hour that is repeated. A time that they skip happens as late as the jump is long. */
export function instantsOf(timezone: string, wallMs: number): number[] {
  const instants = offsetsAround(timezone, wallMs).map((offsetMs) => wallMs - offsetMs);
  const shown = instants.filter((atMs) => atMs + offsetMsAt(timezone, atMs) === wallMs);
  return shown.length > 0 ? shown : instants.slice(0, 1);
}

function nextOfCron(line: string, timezone: string, afterMs: number): number | undefined {
  const nextWallMs = (wallMs: number): number | undefined => patterns.memo(line).nextRun(new Date(wallMs))?.getTime();
  // A line that names its hours fires once in a repeated hour. One that fires around the clock keeps its pace.
  const fields = line.split(' ');
  const keepsPace = line === '@hourly' || /^(\*|\*\/1|0-23)$/.test(fields[fields.length === 5 ? 1 : 2] ?? '');
  const candidates = offsetsAround(timezone, afterMs).flatMap((offsetMs) => {
    for (let wallMs = nextWallMs(afterMs + offsetMs); wallMs !== undefined; wallMs = nextWallMs(wallMs)) {
      const instants = instantsOf(timezone, wallMs).slice(0, keepsPace ? 2 : 1);
      const later = instants.filter((atMs) => atMs > afterMs);
      if (later.length > 0) return later;
    }
    return [];
  });
  return candidates.length > 0 ? Math.min(...candidates) : undefined;
}

/** The first fire after a time, if there is one. An interval counts from that time. `offsetMs` delays every fire. */
export function nextFire(schedule: Schedule, afterMs: number, offsetMs = 0): number | undefined {
  if ('everyMs' in schedule) return afterMs + schedule.everyMs;
  if ('atMs' in schedule) return schedule.atMs + offsetMs > afterMs ? schedule.atMs + offsetMs : undefined;
  const secondMs = Math.floor((afterMs - offsetMs) / 1000) * 1000;
  const key = `${schedule.cron}|${schedule.timezone}|${secondMs}`;
  const answer = answers.get(key) ?? { atMs: nextOfCron(schedule.cron, schedule.timezone, secondMs) };
  answers.set(key, answer);
  return answer.atMs === undefined ? undefined : answer.atMs + offsetMs;
}

/** Up to `count` fires, from one that is known. */
export function firesFrom(schedule: Schedule, firstMs: number | undefined, count: number, offsetMs = 0): number[] {
  const fires: number[] = [];
  for (let atMs = firstMs; atMs !== undefined && fires.push(atMs) < count; ) atMs = nextFire(schedule, atMs, offsetMs);
  return fires;
}

/** Counting stops here, so that a long downtime costs no more than a short one. */
const MAX_MISSED_COUNTED = 1000;

/** Of the fires from `dueAtMs` up to now: the latest, which is the one to run, and how many were missed before it. */
export function catchUp(
  schedule: Schedule,
  dueAtMs: number,
  nowMs: number,
  offsetMs = 0,
): { latestMs: number; missed: number } {
  if ('everyMs' in schedule) {
    const missed = Math.floor((nowMs - dueAtMs) / schedule.everyMs);
    return { latestMs: dueAtMs + missed * schedule.everyMs, missed };
  }
  const dueAfter = (afterMs: number): number | undefined => {
    const atMs = nextFire(schedule, afterMs, offsetMs);
    return atMs !== undefined && atMs <= nowMs ? atMs : undefined;
  };
  let [latestMs, missed] = [dueAtMs, 0];
  for (let atMs = dueAfter(latestMs); atMs !== undefined; atMs = dueAfter(latestMs)) {
    latestMs = atMs;
    if (missed < MAX_MISSED_COUNTED) missed++;
    else latestMs = dueAfter(Math.floor((latestMs + nowMs) / 2)) ?? latestMs;
  }
  return { latestMs, missed };
}
