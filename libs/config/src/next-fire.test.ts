import { afterEach, expect, test, vi } from 'vitest';
import { readAutomation } from './automations.ts';
import { catchUp, firesFrom, nextFire } from './next-fire.ts';

afterEach(() => vi.unstubAllEnvs());

function fires(cron, timezone, after, count) {
  const schedule = { cron, timezone };
  return firesFrom(schedule, nextFire(schedule, Date.parse(after)), count).map((atMs) =>
    new Date(atMs).toISOString().slice(5, 16),
  );
}
const inNewYork = (cron, after, count) => fires(cron, 'America/New_York', after, count);

test('a time that the clocks skip fires once, an hour later', () => {
  expect(inNewYork('30 2 * * *', '2027-03-14T00:00Z', 2)).toEqual(['03-14T07:30', '03-15T06:30']);
  expect(inNewYork('0,30 2 * * *', '2027-03-14T00:00Z', 3)).toEqual(['03-14T07:00', '03-14T07:30', '03-15T06:00']);
  expect(inNewYork('30 * * * *', '2027-03-14T06:00Z', 3)).toEqual(['03-14T06:30', '03-14T07:30', '03-14T08:30']);
});

test('a time that the clocks repeat fires once, the first time', () => {
  expect(inNewYork('30 1 * * *', '2027-11-07T00:00Z', 2)).toEqual(['11-07T05:30', '11-08T06:30']);
  expect(inNewYork('0,30 1,2 * * *', '2027-11-07T06:10Z', 1)).toEqual(['11-07T07:00']);
});

test('a line that fires around the clock keeps its pace through the repeated hour', () => {
  expect(inNewYork('*/15 * * * *', '2027-11-07T04:59Z', 9).map((time) => time.slice(6))).toEqual(
    '05:00 05:15 05:30 05:45 06:00 06:15 06:30 06:45 07:00'.split(' '),
  );
});

test("the host's zone plays no part, even on the day that its clocks change", () => {
  vi.stubEnv('TZ', 'Australia/Sydney');
  expect(new Date('2027-10-03T01:00Z').getHours()).toBe(12);
  expect(fires('0 * * * *', 'UTC', '2027-10-03T01:00Z', 2)).toEqual(['10-03T02:00', '10-03T03:00']);
  expect(fires('0 * * * *', 'UTC', '2027-10-02T15:00Z', 2)).toEqual(['10-02T16:00', '10-02T17:00']);
});

test('the latest fire is found after a downtime of more fires than are counted', () => {
  const nowMs = Date.parse('2027-06-01T12:00:00.500Z');
  expect(catchUp({ cron: '* * * * * *', timezone: 'UTC' }, Date.parse('2027-01-01'), nowMs)).toEqual({
    latestMs: nowMs - 500,
    missed: 1000,
  });
});

const read = (keys) => readAutomation({ task: 'Report.', to: 'owner', ...keys });

test.each([
  [{ cron: '0 9 * *' }, /cron has 4 fields\. .*"0 9 \* \* 1-5"/],
  [{ cron: '0 25 * * *' }, /cron is not a cron line \(.*hour.*25.*"0 9 \* \* 1-5"/],
  [{ cron: '0 0 30 2 *' }, /never comes/],
  [{ cron: '0 9 * * *', timezone: 'Europe/Berlim' }, /timezone is not a time zone.*"Europe\/Berlin"/],
  [{ cron: '0 9 * * *', timezone: 'new york' }, /"America\/New_York"/],
  [{ cron: '0 9 * * *', timezone: 'EST' }, /abbreviation.*America\/New_York/],
  [{ cron: '0 9 * * *', every: '1h' }, /exactly one of cron, every, at/],
  [{ every: '15' }, /every must be a duration with a unit/],
  [{ at: 'tomorrow' }, /at must be a date and a time/],
  [{ every: '1h', task: undefined }, /needs a task or a playbook/],
  [{ every: '1h', to: [{ slak: 'C1' }] }, /to\.0.*slack/],
  [{ every: '1h', to: [{ slack: '@bob' }] }, /to\.0.*slack: ann@example.com/],
])('%j is refused with the fix', (keys, fix) => {
  expect(read(keys).fault).toMatch(fix);
});

test('a schedule and a destination mean the same however they are typed', () => {
  expect(read({ cron: ' 0  9 * * MON-FRI ', to: { slack: ' Support' } })).toEqual(
    read({ cron: '0 9 * * mon-fri', to: [{ slack: '#support' }] }),
  );
  for (const keys of [{ at: '2030-07-01 09:00', timezone: 'europe/berlin' }, { at: '2030-07-01T09:00+02:00' }])
    expect(read(keys).plan.schedule).toEqual({ atMs: Date.parse('2030-07-01T07:00Z') });
});
