import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provisionerRules } from '@onedoor/channel-provisioner';
import { loadConfig } from '@onedoor/config';
import { coordinatorRules } from '@onedoor/coordinator';
import { cleanJson } from '@onedoor/log';
import { outboxRules } from '@onedoor/outbox';
import { schedulerRules } from '@onedoor/scheduler';
import { validRoomName } from '@onedoor/slack';
import { stringify } from 'yaml';
import { PERFORMERS } from './memory-performers.ts';
import { MemoryService } from './memory-service.ts';

export const START_MS = Date.parse('2030-01-15T08:00Z');
const HOUR_MS = 3600_000;
const MAX_SETTLING_ROUNDS = 1000;

const mailing = {
  ...{ notify: 'failed', sinceMs: 0, to: { platform: 'email', room: 'digests' } },
  compose: ({ runId }) => ({ subject: runId, text: `${runId} failed` }),
};
export const RULES = {
  coordinator: coordinatorRules,
  scheduler: schedulerRules,
  outbox: outboxRules({ maxAgeMs: () => 24 * HOUR_MS, limits: { slack: { markdown: { limit: 200 } } }, mailing }),
  'channel-provisioner': provisionerRules({ slack: validRoomName }, ['gchat']),
};

export function definitionsOf(config) {
  const dir = mkdtempSync(join(tmpdir(), 'onedoor-test-'));
  const file = join(dir, 'onedoor.yaml');
  writeFileSync(file, stringify({ slack: { botToken: 'xoxb-unused', signingSecret: 'unused' }, ...config }));
  try {
    return loadConfig({ file, runsAgents: false }).definitions;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** Every service's real rules, with no server. Nothing happens until the test says what happens next. */
export class MemorySystem {
  nowMs = START_MS;
  services = {};
  /** By service: each `{ entry, nowMs, outcome }` that it has decided. */
  histories = {};
  /** What the chat shows, by message id. */
  messages = new Map();
  #inboxes = {};
  #performed = new Set();
  #inputs = 0;

  constructor(definitions) {
    for (const [name, rules] of Object.entries(RULES)) {
      this.services[name] = new MemoryService(rules);
      this.histories[name] = [];
      this.#inboxes[name] = [];
    }
    this.send('coordinator', { key: 'config', body: { type: 'config.apply', definitions, dryRun: false } });
    this.settle(0);
  }

  /** Throws if the service would reject the command. */
  send(to, command, onOutcome) {
    const { key, body } = JSON.parse(cleanJson(JSON.stringify(command)));
    this.#enqueue(to, { kind: 'command', command: RULES[to].commands.parse(body) }, key, onOutcome);
  }

  report(to, result) {
    this.#enqueue(to, { kind: 'result', result });
  }

  /** Decides all that waits for one service, each input in a commit of its own, and then the timers that were due. */
  step(name) {
    const service = this.services[name];
    for (const { table, key, row } of service.records) {
      if (table.dueAtMs?.(row) <= this.nowMs) this.#enqueue(name, { kind: 'due', table: table.name, key });
    }
    const waiting = this.#inboxes[name].splice(0);
    for (const { entry, onOutcome } of waiting) {
      const { eventsAsJson, replies } = service.decide([entry], this.nowMs);
      this.histories[name].push({ entry, nowMs: this.nowMs, outcome: replies[0].outcome });
      onOutcome?.(replies[0].outcome);
      for (const json of eventsAsJson) this.#tellFollowers(name, JSON.parse(json));
    }
    return waiting.length;
  }

  stepAll() {
    while (Object.keys(RULES).some((name) => this.step(name) > 0));
  }

  /** The effects that have not been performed, as functions of a number that picks what happens. With 0, all goes well. */
  openEffects() {
    return Object.entries(this.services).flatMap(([name, service]) =>
      service.records.flatMap(({ table, key, row }) => {
        const effect = table.effect?.(row);
        const id = effect && `${table.name} ${key} ${effect.id}`;
        if (!effect || this.#performed.has(id)) return [];
        return (luck) => {
          if (PERFORMERS[name](effect, luck, this) !== 'goes on') this.#performed.add(id);
        };
      }),
    );
  }

  /** Lets all go well until nothing is open, and no timer is due within this time. */
  settle(withinMs = HOUR_MS) {
    const untilMs = this.nowMs + withinMs;
    for (let rounds = 0; rounds < MAX_SETTLING_ROUNDS; rounds++) {
      this.stepAll();
      const effects = this.openEffects();
      for (const perform of effects) perform(0);
      if (effects.length > 0) continue;
      const records = Object.values(this.services).flatMap((service) => service.records);
      const dueMs = Math.min(...records.map(({ table, row }) => table.dueAtMs?.(row) ?? Infinity));
      if (dueMs > untilMs) return;
      this.nowMs = dueMs;
    }
    throw new Error('It never comes to rest.');
  }

  #tellFollowers(from, event) {
    for (const [name, { follows }] of Object.entries(RULES)) {
      if (follows[from]?.includes(event.type)) this.#enqueue(name, { kind: 'event', from, event });
    }
  }

  #enqueue(to, input, key, onOutcome) {
    const entry = { envelope: { key, replyTo: 'test' }, input: { ...input, number: this.#inputs++ } };
    this.#inboxes[to].push({ entry, onOutcome });
  }
}
