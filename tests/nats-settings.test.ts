import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { connectLog } from '@onedoor/log';
import { expect, onTestFinished, test } from 'vitest';
import { JETSTREAM, natsServer } from './support/nats-servers.ts';
import { spawnCli } from './support/processes.ts';
import { silentLogger } from './support/stored.ts';
import { output } from './support/tools.ts';

async function open(url, files, replicas = 1) {
  const storage = { sizeBytes: 2 ** 24, replicas };
  const log = await connectLog({ url, files, storage, rootKey: undefined, logger: silentLogger, patienceMs: 0 });
  onTestFinished(() => log.close());
  return (await log.manager.streams.info('EVENTS')).config.name;
}

async function newFolder() {
  const dir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  return dir;
}

function tokenOf(issuer, subject, nats) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { version: 2, ...nats } };
  const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

test('NATS is reached over TLS with a private authority and a client certificate, and never in the clear instead', async ({
  skip,
}) => {
  const dir = await newFolder();
  const [NATS_CERT, NATS_KEY] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  const made = await output('openssl', [...request.split(' '), '-out', NATS_CERT, '-keyout', NATS_KEY]).catch(() => {});
  skip(made === undefined, 'openssl is not installed.');
  const [secure, plain] = await Promise.all([
    natsServer(`${JETSTREAM}
      tls { cert_file: "${NATS_CERT}", key_file: "${NATS_KEY}", ca_file: "${NATS_CERT}", verify: true }`),
    natsServer(JETSTREAM),
  ]);

  const files = { NATS_CA: NATS_CERT, NATS_CERT, NATS_KEY };
  expect(await open(`tls://${secure.address}`, files)).toBe('EVENTS');
  await expect(open(`tls://${secure.address}`, { NATS_CERT, NATS_KEY })).rejects.toThrow(/self.signed/);
  await expect(open(plain.address, files)).rejects.toThrow(/tls/i);
  await expect(open(`tls://${plain.address}`, {})).rejects.toThrow(/tls/i);
  await expect(open(secure.address, { NATS_CERT })).rejects.toThrow('Set both');
  await expect(open(secure.address, { NATS_CA: join(dir, 'none') })).rejects.toThrow('NATS_CA must name a file');
  await expect(open(plain.address, {}, 3)).rejects.toThrow('not in a cluster');
});

test('NATS is reached with a credentials file', async () => {
  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const user = nkeys.createUser();
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, mem_storage: -1, streams: -1, consumer: -1 };
  const { address } = await natsServer(`${JETSTREAM}
    operator: "${tokenOf(operator, operator, { type: 'operator' })}"
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload {
      ${system.getPublicKey()}: "${tokenOf(operator, system, { type: 'account' })}"
      ${account.getPublicKey()}: "${tokenOf(operator, account, { type: 'account', limits })}"
    }`);
  const NATS_CREDS = join(await newFolder(), 'onedoor.creds');
  const block = (name, text) => `-----BEGIN ${name}-----\r\n${text}\r\n------END ${name}------\r\n`;
  await writeFile(
    NATS_CREDS,
    block('NATS USER JWT', tokenOf(account, user, { type: 'user', ...unlimited })) +
      block('USER NKEY SEED', Buffer.from(user.getSeed())),
  );

  expect(await open(address, { NATS_CREDS })).toBe('EVENTS');
  await expect(open(address, {})).rejects.toThrow(/Authorization/i);
  const doctor = spawnCli(['doctor'], { cwd: await newFolder(), env: { NATS_URL: address, NATS_CREDS } });
  expect((await doctor.closed).stdout).toMatch(/ok +NATS: version/);
});
