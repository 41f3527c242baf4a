import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfig } from './load-config.ts';

const dir = mkdtempSync(join(tmpdir(), 'onedoor-config-'));
afterAll(() => rmSync(dir, { recursive: true }));
writeFileSync(join(dir, 'echo.mjs'), '');

const ENV = 'TEST_BOT_TOKEN=xoxb-1\nTEST_OWNER=ann@example.com\nTEST_MODEL_KEY=sk-1\n';
const CLEAN = `admins: [ann@example.com]
agents:
  atlas:
    owner: \${TEST_OWNER}
    model: { provider: anthropic, id: m, apiKey: "\${TEST_MODEL_KEY}" }
    instructions: |
      One.
      Two.
    timeout: 90s
slack:
  botToken: \${TEST_BOT_TOKEN}
  signingSecret: secret
`;

function load(yaml, env = ENV) {
  writeFileSync(join(dir, 'onedoor.yaml'), yaml);
  writeFileSync(join(dir, '.env'), env);
  const { definitions, slack } = loadConfig({ file: join(dir, 'onedoor.yaml'), runsAgents: true });
  return { definitions, slack };
}

test('variables are expanded, except in what a runner reads, and one agent is the default', () => {
  expect(load(CLEAN)).toMatchObject({
    slack: { botToken: 'xoxb-1', apiUrl: 'https://slack.com/api/' },
    definitions: {
      settings: { defaultAgent: 'atlas', runsPerPersonPerMinute: 30 },
      agents: {
        atlas: {
          owner: 'ann@example.com',
          definition: { timeoutMs: 90_000, access: 'workspace', driver: { model: { apiKey: '${TEST_MODEL_KEY}' } } },
        },
      },
    },
  });
});

test.each([
  ['a BOM', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a comment and lone CRs', (text) => `# Ours\n${text}`.replaceAll('\n', '\r')],
  ['stray spaces', (text) => text.replace(/(?<!\.)\n/g, '  \n').replaceAll('=', ' = ')],
  ['tabs around values', (text) => text.replace(/(?<!\.)\n/g, '\t\n').replaceAll('=', '=\t')],
  ['"export" before each variable', (text) => text.replace(/^TEST_/gm, 'export TEST_')],
  [
    'other letter case',
    (text) => text.replaceAll('ann@', 'Ann@').replace('anthropic', 'Anthropic').replace('90s', '90S'),
  ],
])('files saved with %s give the same result', (_name, resave) => {
  expect(load(resave(CLEAN), resave(ENV))).toEqual(load(CLEAN));
});

test.each([
  ['in UTF-16', Buffer.from(`\ufeff${ENV}`, 'utf16le'), /\.env .*saved as UTF-8/],
  ['in Latin-1', Buffer.from(`${ENV}PASSWORD=Grüße`, 'latin1'), /\.env .*saved as UTF-8/],
  [
    'with one of our own names in lower case',
    `${ENV}connector_email_to=a@example.com`,
    /Write it as CONNECTOR_EMAIL_TO/,
  ],
])('a .env %s is refused, with the fix, even if the config reads nothing from it', (_name, env, message) => {
  expect(() => load('', env)).toThrow(message);
});

test('a file with nothing in force runs the guide', () => {
  expect(Object.keys(load('# soon\nagents:\n').definitions.agents)).toEqual(['guide']);
});

const agent = (...lines) =>
  ['agents:', '  a:', '    owner: ann@example.com', ...lines.map((line) => `    ${line}`), ''].join('\n');
const MODULE = 'module: ./echo.mjs';

test.each([
  ['Agents: {}', /:1: Agents is not a key.*Did you mean "agents"/],
  [agent(MODULE, 'max_retries: 2'), /:5: agents.a.max_retries .*Did you mean "maxRetries"/],
  [agent('model: { provider: openai, id: m, api_key: k }'), /:4: agents.a.model.api_key .*Did you mean "apiKey"/],
  [agent(MODULE, 'approvals: { refund: { approver: [a@b.c] } }'), /:5: .*Did you mean "approvers"/],
  [agent(MODULE, 'name: #support'), /:5: .*quotes: "#support"/],
  ['agents:\n  a: { owner: a@b.c, name: #support }\nadmins: []\n', /:2: .*quotes: "#support"/],
  [agent(MODULE, 'name: {{ id }}'), /:5: .*quotes: "\{\{ id }}"/],
  [agent('model: { provider: openai, id: m, apiKey: ${KEY} }'), /:4: .*quotes: "\$\{KEY}"/],
  ['agents:\n\ta: {}\n', /:2: .*tab/],
  [agent(MODULE, 'timeout: 15'), /:5: agents.a.timeout must be a duration with a unit/],
  [agent(MODULE, 'access:'), /:5: agents.a.access must be "workspace"/],
  [agent(), /:2: agents.a needs exactly one of model, module, a2a, agui/],
  [agent('module: ./absent.mjs'), /:4: agents.a.module names .*absent.mjs, which does not exist/],
  [agent('model: { provider: openai, id: m }'), /:4: agents.a.model needs an apiKey/],
  [agent('model: { provider: openai, id: m, apiKey: "${test_model_key}" }'), /:4: .*TEST_MODEL_KEY is set/],
  ['agents:\n  Atlas: { owner: a@b.c, module: ./echo.mjs }', /:2: agents.Atlas must be .*lower-case/],
  ['agents:\n  a: { module: ./echo.mjs }', /:2: agents.a.owner is missing/],
  [
    'slack:\n  botToken: ${TEST_UNSET}\n  signingSecret: s',
    /:2: slack.botToken uses \$\{TEST_UNSET}, which is not set/,
  ],
  ['admins: []\nadmins: []', /:2: .*unique/],
  [agent('name:\u00a0A', MODULE), /:4: .*no-break space/],
  ['- a', /:1: The file must be a set of/],
  [Buffer.from('\ufeffagents: {}', 'utf16le'), /saved as UTF-8/],
])('a fault is named with its line, key and fix (%#)', (yaml, message) => {
  expect(() => load(yaml)).toThrow(message);
});

test('an agent or an MCP server may be called "tools"', () => {
  const yaml = CLEAN.replace('atlas:', 'tools:').replace(
    'timeout: 90s',
    'mcp: { tools: { url: "https://example.com" } }',
  );
  expect(Object.keys(load(yaml).definitions.agents.tools.definition.driver.mcp)).toEqual(['tools']);
  expect(() => load(CLEAN.replace('timeout: 90s', 'desk: { tools: [./none.ts] }'))).toThrow(/desk.tools.0 names/);
});

test('a folder called .env is not read', () => {
  const project = join(dir, 'python');
  mkdirSync(join(project, '.env'), { recursive: true });
  writeFileSync(join(project, 'onedoor.yaml'), 'admins: [ann@example.com]');
  const { definitions } = loadConfig({ file: join(project, 'onedoor.yaml'), runsAgents: true });
  expect(definitions.settings.admins).toEqual(['ann@example.com']);
});
