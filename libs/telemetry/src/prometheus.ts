import { setTimeout as sleep } from 'node:timers/promises';
import { Counter, collectDefaultMetrics, Gauge, Histogram, register } from 'prom-client';
import type { Meters, Reading } from './meters.ts';

/** A store that is down must not take the other metrics with it. */
const READ_TIMEOUT_MS = 3000;
const QUICK_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];
const SLOW_SECONDS = [0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900];

export function createRegistry(readings: Reading[]): { registry: typeof register; counted: Meters } {
  collectDefaultMetrics();
  for (const reading of readings) addGauge(reading);
  const counter = (name: string, help: string, labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames });
  const histogram = (name: string, help: string, labelNames: string[], buckets: number[]): Histogram =>
    new Histogram({ name, help, labelNames, buckets });

  const events = counter('onedoor_events_total', 'Events recorded.', ['service', 'type']);
  const tokens = counter('onedoor_tokens_total', 'Tokens that models read and wrote.', ['type']);
  const commits = histogram(
    'onedoor_commit_seconds',
    'Time to append a commit, and start its effects.',
    ['service'],
    QUICK_SECONDS,
  );
  const requests = histogram('onedoor_http_request_seconds', 'Time to answer.', ['route', 'status'], QUICK_SECONDS);
  const attempts = histogram('onedoor_attempt_seconds', 'Time that agents ran.', ['ending'], SLOW_SECONDS);
  return {
    registry: register,
    counted: {
      committed(service, eventsAsJson, seconds) {
        commits.observe({ service }, seconds);
        for (const json of eventsAsJson) events.inc({ service, type: /"type":"([^"]+)"/.exec(json)?.[1] });
      },
      answeredRequest: (route, status, seconds) => requests.observe({ route, status }, seconds),
      endedAttempt: (ending, seconds) => attempts.observe({ ending }, seconds),
      usedTokens: (type, count) => tokens.inc({ type }, count),
    },
  };
}

/** What cannot be read is left out, since a zero would say that all is well. */
function addGauge({ name, help, label, read }: Reading): void {
  new Gauge({
    name,
    help,
    labelNames: [label],
    async collect() {
      const values = await Promise.race([read().catch(() => ({})), sleep(READ_TIMEOUT_MS, {}, { ref: false })]);
      this.reset();
      for (const [key, value] of Object.entries(values)) {
        if (typeof value === 'number') this.set({ [label]: key }, value);
      }
    },
  });
}
