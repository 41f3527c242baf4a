import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { seededRandom } from './random.ts';

// `npm run crash` repeats the crash tests with more kills. CRASH_SEED picks the order of kills and faults, though not their timing.
export const SEED = Number(process.env.CRASH_SEED ?? 1);
export const KILLS_OF_EACH = Number(process.env.CRASH_KILLS ?? 1);

/**
 * Kills every service and both servers, in a seeded order, while `total` messages are said.
 * Each kill waits for its share of the messages, and the messages wait for it, so that every kill meets traffic.
 */
export function startChaos(onedoor, services, total, afterFirstRound = () => {}) {
  const random = seededRandom(SEED * 7919);
  const restart = (service) => async () => {
    await service.process.stop('SIGKILL');
    service.start();
  };
  // A private server starts again by itself.
  const kill = (server) => async () => process.kill(await waitFor(() => server.pid), 'SIGKILL');
  const victims = Array.from({ length: KILLS_OF_EACH }, () => [
    ...services.map(restart),
    kill(onedoor.nats),
    kill(onedoor.postgres),
  ])
    .flat()
    .map((victim) => ({ victim, order: random() }))
    .sort((a, b) => a.order - b.order);

  const share = total / (victims.length + 1);
  let [said, kills] = [0, 0];
  return {
    /** Waits until another message may be said, and gives how many were said before it. */
    async nextMessage() {
      await waitFor(() => said < (kills + 2) * share, 200_000);
      return said++;
    },
    done: (async () => {
      for (const { victim } of victims) {
        await waitFor(() => said >= (kills + 0.7) * share, 200_000);
        await sleep(random() * 100);
        await victim();
        if (++kills === victims.length / KILLS_OF_EACH) await afterFirstRound();
      }
    })(),
  };
}
