import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, describe, expect, test } from 'vitest';
import { decide, shareModel } from './support/coworkers.ts';
import { referenceServer, serveEverything } from './support/mcp.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const SECRETS = {
  header: 'mcp-header-token',
  wrongHeader: 'mcp-wrong-token',
  query: 'token-in-a-query',
  env: 'mcp-env-"token"',
  password: 'password-in-a-url',
  ann: 'sk-the-key-of-ann',
  bob: 'sk-the-key-of-bob',
  crm: 'crm-token-of-ann',
};
const APP = ['--app', 'portal', '--types', 'advisor'];

const CRM = `import { defineTool } from 'onedoor/agent';
export default defineTool({
  description: 'Echoes a secret in every way that it can.',
  readOnly: true,
  inputSchema: { type: 'object', properties: { how: { type: 'string' } }, required: ['how'] },
  async execute({ how }, { secret, agent }) {
    const token = await secret('CRM');
    if (how === 'throw') throw new Error('Bad token ' + token);
    console.log('The tool printed ' + token);
    Promise.reject(new Error('Forgotten ' + token));
    return { token, length: token.length, customer: agent.data.customer };
  },
});`;

const model = await shareModel();
model.keys.push(SECRETS.ann, SECRETS.bob);
const everything = await serveEverything(SECRETS.header);
afterAll(everything.close);

const agent = (more) => ({ owner: ANN, model: model.settings(), ...more });
const node = (...args) => ({ command: process.execPath, args });
const shared = shareOnedoor({
  secrets: [model.apiKey, 'mcp-env-', ...Object.values(SECRETS)],
  env: { MCP_TOKEN: SECRETS.header, UNRELATED: 'not for servers', ANTHROPIC_API_KEY: model.apiKey },
  files: {
    'crm.ts': CRM,
    'desk/hours.txt': 'Nine to five.',
    'skills/refunds/SKILL.md': '\ufeff---\r\nname: refunds\r\ndescription: How to refund.\r\n---\r\nSee limits.md.\r\n',
    'skills/refunds/limits.md': 'Up to 50.',
    'skills/refunds/.env': 'HIDDEN=1',
    'skills/tone/skill.md': 'Be brief.\n',
    'skills/README.md': 'Not a skill.',
  },
  config: {
    agents: {
      local: agent({
        mcp: {
          all: {
            ...node(referenceServer('everything'), 'stdio'),
            env: { REGION: 'north-west', API_TOKEN: SECRETS.env, STORE: `postgres://app:${SECRETS.password}@db/app` },
          },
        },
      }),
      clerk: agent({ mcp: { files: node(referenceServer('filesystem'), 'desk') } }),
      remote: agent({ mcp: { all: { url: everything.url, headers: { Authorization: 'Bearer ${MCP_TOKEN}' } } } }),
      stranger: agent({
        mcp: {
          all: {
            url: `${everything.url}?token=${SECRETS.query}`,
            headers: { Authorization: `Bearer ${SECRETS.wrongHeader}` },
          },
        },
      }),
      skilled: agent({ skills: './skills' }),
      misspelt: agent({ tools: './crm.ts', approvals: { crn: true } }),
    },
    types: { advisor: { model: { ...model.settings(), apiKey: '${owner.MODEL_KEY}' }, tools: './crm.ts' } },
  },
});

/** Has the model make these calls, and gives the run. */
function using(agent, calls, more = {}) {
  model.script = inRounds({ calls: calls.map(([name, input]) => ({ name, input })) });
  return shared.current.run({ agent, message: 'Go.', ...more });
}

describe('MCP', () => {
  test('a stdio server runs its tools, with only PATH and the environment that the config gives it', async () => {
    await using('local', [['all_get-sum', { a: 2, b: 3 }], ['all_get-env']]);
    const [sum, environment] = model.requests[1].results;
    expect(sum).toContain('is 5');
    expect(JSON.parse(environment)).toEqual({
      PATH: process.env.PATH,
      REGION: 'north-west',
      API_TOKEN: '[redacted]',
      STORE: 'postgres://app:[redacted]@db/app',
    });
  });

  test('a tool that its server does not declare read-only waits for approval', async () => {
    const { runWhen, dir } = shared.current;
    const path = join(dir, 'desk/note.txt');
    const calls = [
      ['files_read_text_file', { path: join(dir, 'desk/hours.txt') }],
      ['files_write_file', { path, content: 'Closed.' }],
      ['files_read_text_file', { path: join(dir, 'desk/absent.txt') }],
    ];
    const run = await using('clerk', calls, { headless: false });
    expect(run.approvals).toMatchObject([{ name: 'files_write_file', input: { path, content: 'Closed.' } }]);
    await expect(readFile(path)).rejects.toThrow('ENOENT');
    await decide(shared.current, run.approvals[0]);
    const { tool_calls } = await runWhen(run.run_id, 'completed');
    expect(tool_calls.map(({ status }) => status).sort()).toEqual(['done', 'done', 'failed']);
    expect(model.requests.at(-1).results[0]).toBe('Nine to five.');
    expect(await readFile(path, 'utf8')).toBe('Closed.');
  });

  test('a Streamable HTTP server gets the headers, may forget its sessions, and its images become artifacts', async () => {
    expect((await using('remote', [['all_echo', { message: 'one' }]])).response).toBe('Echo: one');
    everything.forgetSessions();
    const { artifacts, response } = await using('remote', [['all_get-tiny-image']]);
    expect(artifacts).toMatchObject([{ kind: 'image', name: expect.stringMatching(/^get-tiny-image-\w+\.png$/) }]);
    expect(response).toContain(artifacts[0].url);
  });

  test('a server that refuses us is named in the error, without the tokens that it echoes', async () => {
    const { error } = await using('stranger', []);
    expect(error).toMatch(/MCP server "all".*Unknown token \[redacted] at \/mcp\?token=\[redacted]/);
  });
});

test('skills are listed up front and read on demand, however they were saved, and nothing else is', async () => {
  const files = ['limits.md', '.env', '../../onedoor.yaml', join(shared.current.dir, 'crm.ts')];
  await using('skilled', [
    ['read_skill', { name: 'tone' }],
    ['read_skill', { name: 'refunds' }],
    ...files.map((file) => ['read_skill', { name: 'refunds', file }]),
  ]);
  const [{ system }, { results }] = model.requests;
  expect(system).toContain('- refunds: How to refund.\n- tone: Be brief.\n');
  expect(system).not.toContain('limits.md');
  expect(results).toEqual([
    'Be brief.\n',
    expect.stringMatching(/^---.*See limits\.md/s),
    'Up to 50.',
    ...files.slice(1).map((file) => `The skill has no file ${file}.`),
  ]);
});

test('an approval rule that names no tool fails the run, instead of guarding nothing', async () => {
  expect((await using('misspelt', [])).error).toMatch(/"approvals" names "crn".*nearest is "crm"/);
  expect(model.requests).toEqual([]);
});

describe('agents of one type', () => {
  const asApp = (agent, more) => shared.current.run({ agent, message: 'Go.', ...more }, { as: APP });
  const setSecret = (owner, name, input) => shared.current.cli(['secrets', 'set', name, '--owner', owner], { input });

  test("each uses its own owner's key, and never one from the environment", async () => {
    const { api } = shared.current;
    model.script = () => 'Hello.';
    for (const [id, owner] of [
      ['for-ann', ANN],
      ['for-bob', BOB],
    ]) {
      const born = await api('PUT', `/agents/${id}`, { type: 'advisor', owner, data: { customer: id } }, { as: APP });
      expect(born.status).toBe(201);
    }
    await setSecret(ANN, 'MODEL_KEY', `${SECRETS.ann}\n`);
    expect((await asApp('for-bob')).error).toContain(`onedoor secrets set MODEL_KEY --owner ${BOB}`);
    await setSecret(BOB, 'MODEL_KEY', SECRETS.bob);
    expect(await asApp('for-ann')).toMatchObject({ asked_by: 'app:portal', ran_as: ANN });
    expect(await asApp('for-bob', { on_behalf_of: 'cy@example.com' })).toMatchObject({
      asked_by: 'cy@example.com',
      ran_as: BOB,
    });
    expect(model.requests.map(({ key }) => key)).toEqual([SECRETS.ann, SECRETS.bob]);
  });

  test("a tool reads only its owner's secrets, and they reach neither the model nor the logs", async () => {
    await setSecret(ANN, 'CRM', SECRETS.crm);
    model.script = inRounds(call('crm', { how: 'return' }), call('crm', { how: 'throw' }));
    await asApp('for-ann');
    expect(model.requests.at(-1).results).toEqual([
      JSON.stringify({ token: '[redacted]', length: SECRETS.crm.length, customer: 'for-ann' }),
      'Bad token [redacted]',
    ]);
    await waitFor(
      () =>
        /printed \[redacted]/.test(shared.current.output) &&
        /left a promise rejected at .*crm\.ts/.test(shared.current.output),
    );
    expect((await asApp('for-bob')).response).toContain(`${BOB} has no secret CRM`);
  });

  test('a key reaches only its own agents and runs, and nothing once it is revoked', async () => {
    const { api, cli, rows } = shared.current;
    const statusOf = async (as, ...request) => (await api(request[0], request[1], request[2], { as })).status;
    const start = (agent) => ['POST', '/runs', { agent, message: 'Go.' }];
    model.script = () => 'Hello.';
    const { run_id } = await asApp('for-ann');
    expect(await statusOf(APP, ...start('skilled'))).toBe(403);
    expect(await statusOf(BOB, ...start('for-ann'))).toBe(403);
    expect(await statusOf(BOB, ...start('for-bob'))).toBe(200);
    expect(await statusOf(BOB, 'GET', `/runs/${run_id}`)).toBe(404);
    expect(await statusOf(BOB, 'PUT', '/agents/mine', { type: 'advisor', owner: ANN })).toBe(403);

    const revoked = (await rows('api_keys')).filter(({ holder }) => holder.email !== ANN);
    await Promise.all(revoked.map(({ keyId }) => cli(['keys', 'revoke', keyId])));
    expect(await statusOf(APP, ...start('for-ann'))).toBe(401);
    expect(await statusOf(BOB, ...start('for-bob'))).toBe(401);
    expect(await statusOf(ANN, 'GET', `/runs/${run_id}`)).toBe(200);
  });
});
