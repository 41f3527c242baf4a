import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** `npm run test:containers` takes the shared servers from Docker, in the images that docker-compose.yml names. */
export const IN_CONTAINERS = process.env.TEST_SERVERS === 'containers';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

async function start(service, port, readyLine, configure) {
  const { GenericContainer, Wait } = createRequire(new URL('../containers/', import.meta.url))('testcontainers');
  const [, image] = new RegExp(`image: (${service}:\\S+)`).exec(read('docker-compose.yml'));
  const container = new GenericContainer(image)
    .withExposedPorts(port)
    .withWaitStrategy(Wait.forLogMessage(...readyLine));
  const started = await configure(container).start();
  return { address: `${started.getHost()}:${started.getMappedPort(port)}`, stop: () => started.stop() };
}

export async function startNatsContainer() {
  const password = randomUUID();
  const { address, stop } = await start('nats', 4222, ['Server is ready'], (container) =>
    container
      .withCopyContentToContainer([{ content: read('deploy/nats.conf'), target: '/onedoor.conf' }])
      .withEnvironment({ NATS_PASSWORD: `"${password}"` })
      .withCommand(['--config', '/onedoor.conf']),
  );
  return { url: `nats://onedoor:${password}@${address}`, stop };
}

export async function startPostgresContainer() {
  const password = randomUUID();
  // It says so once while it sets itself up, and again when it has really started.
  const { address, stop } = await start('postgres', 5432, ['ready to accept connections', 2], (container) =>
    container.withEnvironment({ POSTGRES_PASSWORD: password }).withCommand(['-c', 'max_connections=300']),
  );
  return { url: `postgres://postgres:${password}@${address}/postgres`, stop };
}
