import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { NEEDS } from '../cli/src/system/needs.ts';
import { SERVICE_NAMES } from '../cli/src/system/service-names.ts';
import { natsServer } from './support/nats-servers.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { freePort, spawnCli } from './support/processes.ts';
import { output, ROOT, tool } from './support/tools.ts';

// No image is run here. The commands that the files name are, each with just the environment that its file gives it.

const PASSWORDS = {
  NATS_PASSWORD: '1e5a-for-nats',
  POSTGRES_PASSWORD: 'for-postgres',
  ONEDOOR_SECRET: 'a-root-key-for-compose',
};
const REPORTER = 'export default () => Object.keys(process.env).sort().join(" ");';

/** A copy of the files, with Slack and sign-in turned on, and the secrets shared out as the docs say. */
async function prepare() {
  const onedoor = await startOnedoor({ start: false, secrets: Object.values(PASSWORDS) });
  const { slack, dir } = onedoor;
  for (const name of ['deploy', 'docker-compose.yml'])
    await cp(join(ROOT, name), join(dir, name), { recursive: true, filter: (path) => !path.endsWith('/env') });
  await onedoor.write('deploy/config/echo.mjs', REPORTER);
  await onedoor.write(
    'deploy/config/onedoor.yaml',
    `${await readFile(join(dir, 'deploy/config/onedoor.yaml'))}
slack: { botToken: "\${SLACK_BOT_TOKEN}", signingSecret: "\${SLACK_SIGNING_SECRET}", apiUrl: "\${SLACK_API_URL}" }
signIn: { issuer: "http://127.0.0.1", clientId: onedoor, clientSecret: "\${SIGN_IN_SECRET}", domains: example.com }`.replaceAll(
      'you@example.com',
      ANN,
    ),
  );
  const groups = {
    common: { SLACK_API_URL: slack.apiUrl },
    platforms: { SLACK_BOT_TOKEN: slack.botToken },
    'ingress-slack': { SLACK_SIGNING_SECRET: slack.signingSecret },
    web: { SIGN_IN_SECRET: 'for-signing-in' },
    runner: { MODEL_KEY: 'for-agents' },
  };
  return { onedoor, groups };
}

/** Starts each container's command on loopback, and expects a mention to be answered. */
async function expectToAnswer(onedoor, { apply, ...containers }, localise = (value) => value) {
  expect(Object.keys(containers).sort()).toEqual([...SERVICE_NAMES].sort());
  const spawn = (args, env) => {
    const running = spawnCli(args, {
      cwd: join(onedoor.dir, 'deploy/config'),
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, localise(value, name)])),
      onOutput: (text) => (onedoor.output += text),
    });
    onTestFinished(() => running.stop('SIGKILL').then(() => {}));
    return running;
  };
  const start = async ([name, { args, env }]) => {
    const { database, rootKey, secrets } = NEEDS[name];
    const given = ['DATABASE_URL', 'ONEDOOR_SECRET', 'SLACK_BOT_TOKEN', 'SLACK_SIGNING_SECRET'].map(
      (one) => one in env,
    );
    const [posts, verifies] = ['slack.botToken', 'slack.signingSecret'].map((one) => secrets.includes(one));
    expect(given, name).toEqual([database, rootKey, posts, verifies]);

    const [port, metricsPort] = [name === 'ingress-slack' ? onedoor.port : await freePort(), await freePort()];
    const local = (arg) =>
      arg.replace('0.0.0.0', '127.0.0.1').replace('=4400', `=${port}`).replace('=9464', `=${metricsPort}`);
    spawn(args.map(local), env);
    await waitFor(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok, 60_000);
    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    expect(metrics).toContain(`onedoor_ready{service="${name}"}`);
  };
  await Promise.all(Object.entries(containers).map(start));
  expect(await spawn(apply.args, apply.env).closed).toMatchObject({ code: 0 });

  const [seenByAgent] = await onedoor.replies(await onedoor.mention('hello'));
  expect(seenByAgent).toContain('MODEL_KEY');
  expect(seenByAgent).not.toMatch(/SECRET|TOKEN|NATS|DATABASE/);

  // The docs run this in the web service's container, which has none of Slack's secrets.
  const { stdout, stderr } = await spawn(['sign-in'], containers.web.env).closed;
  expect(stdout, stderr).toMatch('http://127.0.0.1:4400/');
}

test('the compose file has no default password, and its commands answer with the secrets that each is given', async (context) => {
  const compose = tool('docker-compose', context);
  const resolve = (env, cwd = onedoor.dir) => output(compose, ['config', '--format', 'json'], { cwd, env });
  // First, so that it is still there when the test's log is replayed.
  const natsConfig = await readFile(join(ROOT, 'deploy/nats.conf'), 'utf8');
  const server = await natsServer(natsConfig.replace('store_dir: /data', ''), {
    env: JSON.parse(await resolve(PASSWORDS, ROOT)).services.nats.environment,
  });
  const { onedoor, groups } = await prepare();
  for (const name of Object.keys(PASSWORDS))
    await expect(resolve({ ...PASSWORDS, [name]: '' })).rejects.toThrow(new RegExp(`${name}.*openssl rand`));

  for (const [group, values] of Object.entries(groups))
    await onedoor.write(
      `deploy/env/${group}.env`,
      Object.entries(values)
        .map((pair) => pair.join('='))
        .join('\n'),
    );
  const { nats, postgres: _, ...services } = JSON.parse(await resolve(PASSWORDS)).services;
  const published = Object.values({ nats, ...services }).flatMap(({ ports = [] }) => ports);
  expect(new Set(published.map(({ host_ip }) => host_ip))).toEqual(new Set(['127.0.0.1']));

  const localise = (value, name) =>
    name === 'DATABASE_URL' ? onedoor.stores.databaseUrl : value.replace('nats:4222', server.address);
  onedoor.stores.natsUrl = localise(services.web.environment.NATS_URL);
  const containers = Object.entries(services).map(([name, one]) => [name, { args: one.command, env: one.environment }]);
  await expectToAnswer(onedoor, Object.fromEntries(containers), localise);
});

test('the Kubernetes manifests give each service probes and a second replica, and their commands answer', async (context) => {
  const kubectl = tool('kubectl', context);
  const { onedoor, groups } = await prepare();
  const built = await output(kubectl, ['kustomize', 'deploy'], { cwd: onedoor.dir, env: {} });
  const ofKind = (...kinds) =>
    parseAllDocuments(built)
      .map((document) => document.toJS())
      .filter(({ kind }) => kinds.includes(kind));
  const { natsUrl: NATS_URL, databaseUrl: DATABASE_URL } = onedoor.stores;
  const secretNamed = (name) =>
    name === 'onedoor'
      ? { NATS_URL, DATABASE_URL, ONEDOOR_SECRET: PASSWORDS.ONEDOOR_SECRET }
      : groups[name.replace('onedoor-', '')];

  const selectorsOf = (kind) => ofKind(kind).map(({ spec }) => spec.selector);
  expect(selectorsOf('PodDisruptionBudget')).toEqual(selectorsOf('Deployment'));
  const [scaler] = ofKind('HorizontalPodAutoscaler');
  for (const { metadata, spec } of ofKind('Deployment')) {
    expect(metadata.name === scaler.spec.scaleTargetRef.name ? scaler.spec.minReplicas : spec.replicas).toBe(2);
    expect(spec.template.spec).toMatchObject({
      securityContext: { runAsNonRoot: true },
      volumes: expect.arrayContaining([{ name: 'config', configMap: { name: ofKind('ConfigMap')[0].metadata.name } }]),
      containers: [
        { livenessProbe: { httpGet: { path: '/healthz' } }, readinessProbe: { httpGet: { path: '/readyz' } } },
      ],
    });
  }
  const containers = ofKind('Deployment', 'Job').map(({ metadata, spec }) => {
    const [{ args, env = [], envFrom }] = spec.template.spec.containers;
    const single = env.map(({ name, valueFrom: { secretKeyRef } }) => ({
      [name]: secretNamed(secretKeyRef.name)[secretKeyRef.key],
    }));
    const whole = envFrom.map(({ secretRef }) => secretNamed(secretRef.name));
    return [metadata.name, { args, env: Object.assign({}, ...whole, ...single) }];
  });
  await expectToAnswer(onedoor, Object.fromEntries(containers));
});

test('the alert rules fire when they should, and every query of the dashboard parses', async (context) => {
  const promtool = tool('promtool', context);
  expect(await output(promtool, ['test', 'rules', 'deploy/monitoring/alerts.test.yaml'])).toContain('SUCCESS');
  const { panels } = JSON.parse(await readFile(join(ROOT, 'deploy/monitoring/grafana-dashboard.json'), 'utf8'));
  const rules = panels.map(({ id, targets }) => ({
    record: `panel${id}`,
    expr: targets[0].expr.replaceAll('$__rate_interval', '5m'),
  }));
  const dir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFile(join(dir, 'rules.json'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  expect(await output(promtool, ['check', 'rules', join(dir, 'rules.json')])).toContain(`${panels.length} rules found`);
});

test('the GitHub workflow is valid', async (context) => {
  expect(await output(tool('actionlint', context), ['.github/workflows/ci.yml'])).toBe('');
});
