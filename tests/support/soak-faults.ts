import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { nodePidsUnder, titleOf } from '../../bench/src/systems/usage.ts';

const FAULT_SHARE = 0.005;
const FAULTS = [
  { kind: 'status', status: 429, retryAfterSeconds: 1 },
  { kind: 'status', status: 503 },
  { kind: 'accept-and-500' },
  { kind: 'accept-and-drop' },
  { kind: 'drop' },
];
const SLACK_METHODS = ['chat.postMessage', 'chat.startStream', 'chat.appendStream', 'chat.stopStream', 'chat.update'];

export function injectPlatformFaults(slack, gchat, random) {
  const sometimes = { times: Infinity, when: () => random() < FAULT_SHARE };
  for (const fault of FAULTS) {
    for (const method of SLACK_METHODS) slack.inject({ method, fault, ...sometimes });
    if (fault.kind === 'status') continue;
    for (const method of ['messages.create', 'messages.patch']) gchat.api.inject({ method, fault, ...sometimes });
  }
}

/**
 * Kills one victim after another, each once in a round, in a seeded order. From `spareNodeFromMs` on only the servers
 * die, so that the memory of the Node processes can be judged over a long life. Gives how often each died.
 */
export async function killInRounds(onedoor, random, { everyMs, spareNodeFromMs, untilMs }) {
  // A private server starts again by itself.
  const killServer = (server) => async () => process.kill(await waitFor(() => server.pid), 'SIGKILL');
  const servers = { NATS: killServer(onedoor.nats), Postgres: killServer(onedoor.postgres) };
  const workers = () => nodePidsUnder(onedoor.process.pid).filter((pid) => /worker\S*\.js/.test(titleOf(pid)));
  const ownProcesses = {
    up: () => onedoor.restart('SIGKILL'),
    worker: () => waitFor(() => workers().length > 0 && process.kill(workers()[0], 'SIGKILL')),
  };

  const kills = {};
  for (;;) {
    const round = Object.entries({ ...servers, ...ownProcesses })
      .map(([name, kill]) => ({ name, kill, order: random() }))
      .sort((a, b) => a.order - b.order);
    for (const { name, kill } of round) {
      await sleep(everyMs * (0.5 + random()));
      if (Date.now() >= untilMs) return kills;
      if (name in ownProcesses && Date.now() >= spareNodeFromMs) continue;
      await kill();
      kills[name] = (kills[name] ?? 0) + 1;
    }
  }
}
