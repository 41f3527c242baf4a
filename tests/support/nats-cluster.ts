import { waitFor } from '@onedoor/testing/wait-for';
import { JETSTREAM, natsServer } from './nats-servers.ts';
import { freePort } from './processes.ts';

/** Longer than an election. */
const HEARD_WITHIN_MS = 20_000;
const MAX_MUTE_STARTS = 4;

/** Three servers, by name, once each has joined. */
export async function natsCluster() {
  const routes = [await freePort(), await freePort(), await freePort()].map((port) => `127.0.0.1:${port}`);
  const start = async (route, index) => [
    `nats-${index}`,
    await natsServer(`server_name: nats-${index}
      ${JETSTREAM}
      cluster { name: test, listen: "${route}", routes: [${routes.map((other) => `"nats://${other}"`)}] }`),
  ];
  const servers = Object.fromEntries(await Promise.all(routes.map(start)));
  const ask = (question) => Promise.all(Object.values(servers).map(question));

  const isHeard = async (name) =>
    (await ask(({ monitor }) => monitor('jsz'))).some(({ meta_cluster: { leader, replicas } }) => {
      // Only the leader lists the others, each with the nanoseconds since it was last heard.
      const activeMs = replicas?.find((replica) => replica.name === name)?.active / 1e6;
      return replicas && (leader === name || (activeMs > 0 && activeMs < Date.now() - servers[name].startedAtMs));
    });
  // NATS 2.10 now and then starts mute: its Raft sender wins a race against the setting of its account, and drops
  // every message from then on. Only another start mends that, as docs/deploy.md tells operators.
  const join = async (names) => {
    for (let starts = 0; ; starts++) {
      const heard = await Promise.all(
        names.map((name) => waitFor(() => isHeard(name), HEARD_WITHIN_MS).catch(() => {})),
      );
      const mute = names.filter((_, index) => !heard[index]);
      if (mute.length === 0) return;
      const { version } = await servers[mute[0]].monitor('varz');
      if (!version.startsWith('2.10.') || starts === MAX_MUTE_STARTS) throw new Error(`${mute} did not join.`);
      console.info(`${mute} (NATS ${version}) started mute, and will start again.`);
      for (const name of mute) await servers[name].stop().then(servers[name].start);
    }
  };
  await join(Object.keys(servers));

  return {
    servers,
    async start(name) {
      await servers[name].start();
      await join([name]);
    },
    url: (await ask(({ address }) => `nats://${address}`)).join(),
    /** What each server holds of each stream. */
    copies: () =>
      ask(async ({ streams }) =>
        Object.fromEntries(
          Object.entries(await streams()).map(([name, { config, state }]) => [
            name,
            { replicas: config.num_replicas, messages: state.messages, last: state.last_seq },
          ]),
        ),
      ),
    /** Each server's health, Raft state and last lines, to explain a failure. */
    async describe() {
      const parts = await ask(async ({ monitor, output }) => {
        const pages = ['healthz', 'raftz', 'raftz?acc=$G'].map((path) => monitor(path).then(JSON.stringify, String));
        return [...(await Promise.all(pages)), ...output.split('\n').slice(-40)].join('\n');
      });
      return parts.map((part, index) => `nats-${index}\n${part}`).join('\n');
    },
  };
}
