import { readFile } from 'node:fs/promises';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startCollector } from './support/collector.ts';
import { TOOLS } from './support/coworkers.ts';
import { ANN, BOB, startOnedoor } from './support/onedoor.ts';
import { shareOutside } from './support/outside.ts';
import { freePort } from './support/processes.ts';
import { serveAll } from './support/services.ts';

const PRIVATE = 'a private matter';
const outside = await shareOutside();
const { model } = outside;

test('one trace follows each message from its webhook to its reply, and neither spans nor logs hold its text', async () => {
  const { spans, lineOf, url } = await startCollector('json');
  const onedoor = await startOnedoor({
    start: false,
    config: {
      agents: {
        atlas: { owner: ANN, default: true, model: model.settings('small'), tools: './tools.ts' },
        faulty: { owner: ANN, module: './faulty.mjs' },
      },
    },
    files: {
      'tools.ts': TOOLS,
      'faulty.mjs': 'export default ({ text }) => { Promise.reject(new Error(text)); throw new Error(text); };',
      '.env': `OTEL_EXPORTER_OTLP_ENDPOINT=${url}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/json\nOTEL_BSP_SCHEDULE_DELAY=50`,
    },
    env: { OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test' },
  });
  await serveAll(onedoor);

  // The second message waits for the first, so it is another trace's decision that starts it.
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  model.script = inRounds(call('look', { what: PRIVATE }), { text: PRIVATE, hold });
  const threadTs = await onedoor.mention(PRIVATE);
  await onedoor.say(PRIVATE, { threadTs });
  await waitFor(async () => (await onedoor.rows('runs')).length === 2);
  release();
  await onedoor.replies(threadTs, 2);

  const runs = await onedoor.rows('runs');
  const traceIds = runs.map(({ trace }) => trace.split('-')[1]);
  expect(new Set(traceIds).size).toBe(2);
  for (const [index, traceId] of traceIds.entries()) {
    const named = (name) => spans.find((span) => span.traceId === traceId && span.name === name);
    const path = () =>
      lineOf(named('outbox perform parts')).map(({ name, resource }) => [resource['service.name'], name]);
    await waitFor(() => path()[0]?.[1] === 'POST /slack/events');
    expect(path()).toEqual([
      ['onedoor-ingress-slack', 'POST /slack/events'],
      ['onedoor-ingress-slack', 'store message.receive'],
      ['onedoor-coordinator', 'coordinator message.receive'],
      ['onedoor-runner', 'invoke_agent atlas'],
      ['onedoor-runner', 'store attempt.end'],
      ['onedoor-coordinator', 'coordinator attempt.end'],
      ['onedoor-outbox', 'outbox delivery.requested'],
      ['onedoor-outbox', 'outbox perform parts'],
    ]);
    const agent = named('invoke_agent atlas');
    expect(agent.attributes['onedoor.run.id']).toBe(runs[index].runId);
    expect(agent.resource['deployment.environment.name']).toBe('test');
    expect(named('chat small')).toMatchObject({
      parentSpanId: agent.spanId,
      attributes: {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': model.settings().provider,
        'gen_ai.request.model': 'small',
        'gen_ai.usage.input_tokens': 100,
        'gen_ai.usage.output_tokens': 10,
      },
    });
    expect(named('execute_tool look')).toMatchObject({
      parentSpanId: agent.spanId,
      attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'look' },
    });
  }

  expect(await onedoor.replies(await onedoor.mention(`faulty ${PRIVATE}`))).toEqual([expect.stringContaining(PRIVATE)]);
  const failed = await waitFor(() => spans.find(({ name }) => name === 'invoke_agent faulty'));
  expect(failed.attributes['error.type']).toBe('failed');
  const line = onedoor.output.split('\n').find((text) => text.includes('An attempt failed'));
  expect(JSON.parse(line)).toMatchObject({ level: 'warn', trace_id: failed.traceId, span_id: failed.spanId });
  await waitFor(() => onedoor.output.includes('left a promise rejected'));
  expect(JSON.stringify(spans) + onedoor.output).not.toContain(PRIVATE);
});

test('by default traces go as protobuf, and reach MCP servers and remote agents, each from its own held message', async () => {
  const { spans, lineOf, url } = await startCollector('protobuf');
  const { a2a, agui, mcp, drivers } = outside;
  const agent = (driver) => ({ owner: ANN, access: [BOB], ...driver });
  // The AG-UI agent picks its script by the first word, which is its handle.
  const agents = { a2a: agent(drivers.a2a), echo: agent(drivers.agui), mcp: agent(drivers.mcp) };
  const onedoor = await startOnedoor({
    config: { agents },
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_BSP_SCHEDULE_DELAY: '50' },
  });
  model.script = inRounds(call('all_echo', { message: PRIVATE }));

  // A control word from someone unknown is held, and so is all that they send until Slack says who they are.
  onedoor.slack.inject({ method: 'users.info', fault: { kind: 'delay', ms: 1500 } });
  await onedoor.mention('mcp status');
  const threads = await Promise.all(Object.keys(agents).map((id) => onedoor.mention(`${id} ${PRIVATE}`)));
  for (const thread of threads) expect(await onedoor.replies(thread)).toEqual([expect.stringContaining(PRIVATE)]);
  expect(await onedoor.events('input.held')).toHaveLength(4);

  const toolCall = mcp.requests.find(({ body }) => body?.method === 'tools/call');
  expect(toolCall.body.params._meta).toEqual({ traceparent: toolCall.headers.traceparent });
  const sent = [
    [a2a.requests.find(({ body }) => body?.params?.message), 'a2a', 'step'],
    [agui.requests[0], 'echo', 'step'],
    [toolCall, 'mcp', 'execute_tool all_echo'],
  ];
  const traceIds = new Set();
  for (const [{ headers }, id, step] of sent) {
    const [, traceId, spanId] = headers.traceparent.split('-');
    const names = (isIt) =>
      lineOf(spans.find((span) => span.traceId === traceId && isIt(span))).map(({ name }) => name);
    await waitFor(() => names(({ name }) => name === 'outbox perform parts')[0] === 'POST /slack/events');
    expect(names((span) => span.spanId === spanId)).toEqual([
      ...['POST /slack/events', 'store message.receive', 'coordinator message.receive'],
      ...[`invoke_agent ${id}`, step],
    ]);
    traceIds.add(traceId);
  }
  expect(traceIds.size).toBe(3);
  expect(spans.find(({ name }) => name === 'chat simulated')).toMatchObject({
    attributes: { 'gen_ai.operation.name': 'chat', 'gen_ai.usage.input_tokens': 100 },
    resource: { 'service.name': 'onedoor' },
  });
  expect(onedoor.output).not.toContain('Could not export');
});

test('with no exporter no SDK is loaded and no trace is stored; metrics, on their own port, feed the dashboard and alerts', async () => {
  const metricsPort = await freePort();
  const onedoor = await startOnedoor({
    start: false,
    config: { agents: { atlas: { owner: ANN, model: model.settings() } } },
    files: {
      'spy.cjs': `process.on('exit', () => console.error('Loaded:', Object.keys(require.cache).filter((path) => /opentelemetry.(sdk|exp)|node_modules.pino.pino/.test(path)).map((path) => path.split('node_modules/').pop()).join()));`,
    },
  });
  const up = onedoor.spawn(['up', '--port', String(onedoor.port), '--metrics-port', String(metricsPort)], {
    env: { NODE_OPTIONS: '--require ./spy.cjs' },
  });
  await waitFor(() => up.stdout.includes('is ready'), 60_000);
  model.script = () => 'Hello.';
  await onedoor.replies(await onedoor.mention('hi'));
  await onedoor.settle();
  expect(JSON.stringify([await onedoor.commits(), await onedoor.rows('runs')])).not.toContain('"trace"');

  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'onedoor_events_total{service="coordinator",type="run.finished"} 1',
      'onedoor_leading{service="outbox"} 1',
      'onedoor_ready{service="runner"} 1',
      'onedoor_tokens_total{type="input"} 100',
      'onedoor_attempt_seconds_count{ending="answered"} 1',
      'onedoor_dead_letters{service="outbox"} 0',
    ]),
  );
  expect(await (await fetch(`${onedoor.url}/metrics`)).text()).not.toContain('onedoor_ready');
  for (const file of ['grafana-dashboard.json', 'alerts.yaml']) {
    const text = await readFile(new URL(`../deploy/monitoring/${file}`, import.meta.url), 'utf8');
    const names = new Set(text.match(/\b(onedoor|process|nodejs)_[a-z_0-9]+/g));
    expect(names.size).toBeGreaterThan(5);
    expect([...names].filter((name) => !new RegExp(`^${name}[{ ]`, 'm').test(metrics))).toEqual([]);
  }

  await up.stop();
  expect((await up.closed).stderr).toContain('Loaded: pino/pino.js\n');
  expect(await onedoor.cli(['serve', 'outbox'], { env: { OTEL_TRACES_EXPORTER: 'zipkin' } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Set it to otlp or none'),
  });
});
