import { waitFor } from '@onedoor/testing/wait-for';
import { freePort } from './processes.ts';

/** One service in a process of its own, which can be started again on the same port. */
export async function serve(onedoor, name, port = undefined) {
  const ownPort = port ?? (await freePort());
  const service = {
    name,
    url: `http://127.0.0.1:${ownPort}`,
    process: undefined,
    start: () => (service.process = onedoor.spawn(['serve', name, '--port', String(ownPort)])),
    state: async () =>
      (await (await fetch(`${service.url}/healthz`, { signal: AbortSignal.timeout(2000) })).json()).services[name],
    becomes: (state) => waitFor(async () => (await service.state()).startsWith(state)),
  };
  service.start();
  return service;
}

/** Every service that one platform needs, each apart, with the config applied. */
export async function serveAll(onedoor, door = 'ingress-slack') {
  const [ingress, coordinator, runner, outbox, provisioner] = await Promise.all([
    serve(onedoor, door, onedoor.port),
    ...['coordinator', 'runner', 'outbox', 'channel-provisioner'].map((name) => serve(onedoor, name)),
  ]);
  await Promise.all([
    ingress.becomes('up'),
    coordinator.becomes('leading'),
    runner.becomes('up'),
    outbox.becomes('leading'),
    provisioner.becomes('leading'),
  ]);
  const { code, stderr } = await onedoor.cli(['apply']);
  if (code !== 0) throw new Error(stderr);
  return { ingress, coordinator, runner, outbox, provisioner };
}
