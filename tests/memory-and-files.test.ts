import { urlOfArtifact } from '@onedoor/contracts';
import { connectLog } from '@onedoor/log';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { LoopbackServer } from '@onedoor/testing/slack/loopback-server';
import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, onTestFinished, test } from 'vitest';
import { shareModel } from './support/coworkers.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';
import { silentLogger } from './support/stored.ts';

const ROOT_KEY = 'the-root-key-that-signs-links';
const model = await shareModel();
const agent = (more) => ({ owner: ANN, access: [BOB], model: model.settings(), ...more });
const shared = shareOnedoor({
  env: { ONEDOOR_SECRET: ROOT_KEY },
  secrets: [model.apiKey, ROOT_KEY],
  config: {
    agents: {
      atlas: agent({ default: true, instructions: 'You help the support team.' }),
      birch: agent({ model: model.settings('simulated', 'openai') }),
    },
  },
});

async function inSlack(text, where) {
  const { slack, mention } = shared.current;
  const before = slack.replies(where.channel).length;
  const ts = await mention(text, where);
  const posted = () => (where.channel === 'C1' ? slack.replies('C1', ts)[0] : slack.replies(where.channel)[before]);
  return (await waitFor(posted)).text;
}
const overApi = async (as, more) =>
  (await shared.current.run({ agent: 'atlas', message: 'Go.', headless: false, ...more }, { as })).response;
const PLACES = {
  annsDm: () => inSlack('Go.', { channel: 'D1' }),
  annsApi: () => overApi(ANN),
  bobsApi: () => overApi(BOB),
  room: () => inSlack('Go.', { channel: 'C1' }),
  otherAgent: () => overApi(ANN, { agent: 'birch' }),
};
/** Has the model make one call there, and gives its result. */
function at(place, name, input) {
  model.script = inRounds(call(name, input));
  return PLACES[place]();
}

test("each message reaches the model with its author's name, after the agent's instructions", async () => {
  const { mention, replies } = shared.current;
  model.script = () => 'Noted.';
  const threadTs = await mention('I say tea.');
  await mention('I say coffee.', { threadTs, user: 'UBOB' });
  await replies(threadTs, 2);
  expect(model.requests[1].system).toContain('You help the support team.');
  expect(model.requests[1].messages.map(({ text }) => text)).toEqual([
    'Ann: I say tea.',
    'Noted.',
    'Bob: I say coffee.',
  ]);
});

describe('memory', () => {
  test('what was learnt in private surfaces only for that person, in private, with that agent', async () => {
    for (const place of ['annsDm', 'annsApi', 'bobsApi', 'room'])
      await at(place, 'remember', { fact: `A code from ${place}` });
    const known = {};
    for (const place of Object.keys(PLACES)) {
      const sources = (text) => [...text.matchAll(/code from (\w+)/g)].map(([, source]) => source).sort();
      known[place] = sources(await at(place, 'search_memory', { query: 'Which codes?' }));
      expect(sources(model.requests.at(-1).system)).toEqual(known[place]);
    }
    expect(known).toEqual({
      annsDm: ['annsApi', 'annsDm', 'room'],
      annsApi: ['annsApi', 'annsDm', 'room'],
      bobsApi: ['bobsApi', 'room'],
      room: ['room'],
      otherAgent: [],
    });
  });

  test('a fact is forgotten only from where it can be seen, and then wholly', async () => {
    const fact = '会議は月曜日です';
    const [, id] = /as (\w+)/.exec(await at('annsApi', 'remember', { fact }));
    expect(await at('bobsApi', 'forget', { id })).toMatch(/no memory/);
    expect(await at('room', 'forget', { id })).toMatch(/no memory/);
    await at('room', 'remember', { fact });
    expect(JSON.parse(await at('annsApi', 'search_memory', { query: '月曜日' }))).toEqual([{ id, fact }]);
    expect(await at('annsApi', 'forget', { id })).toBe('Forgotten.');
    expect(await at('annsApi', 'search_memory', { query: "月曜日 ' & (" })).toBe('[]');
    expect(await at('annsApi', 'search_memory', { query: '月曜日' })).toBe('[]');
  });
});

describe('playbooks', () => {
  test('a person has one written, listed, changed, run and deleted', async () => {
    await at('room', 'save_playbook', { name: 'Übergabe', steps: 'Count the tickets.' });
    await at('room', 'save_playbook', { name: ' übergabe', steps: 'Count them twice.' });
    expect(JSON.parse(await at('bobsApi', 'list_playbooks'))).toEqual([
      { name: 'übergabe', begins: 'Count them twice.' },
    ]);
    expect(model.requests.at(-1).system).toContain('"übergabe"');
    expect(await at('bobsApi', 'run_playbook', { name: 'ÜBERGABE' })).toBe('Count them twice.');
    await at('room', 'delete_playbook', { name: 'Übergabe' });
    expect(await at('bobsApi', 'run_playbook', { name: 'Übergabe' })).toMatch(/no playbook/);
  });

  test("one written in private is its writer's until they share it, and nobody else's takes its place", async () => {
    const name = 'weekly';
    await at('annsApi', 'save_playbook', { name, steps: "Ann's." });
    expect(await at('bobsApi', 'run_playbook', { name })).toMatch(/no playbook/);
    await at('bobsApi', 'save_playbook', { name, steps: "Bob's.", shared: true });
    expect(await at('annsApi', 'run_playbook', { name })).toBe("Ann's.");
    await at('annsApi', 'save_playbook', { name, steps: "Everyone's.", shared: true });
    expect(await at('annsApi', 'run_playbook', { name })).toBe("Everyone's.");
    expect(await at('bobsApi', 'run_playbook', { name })).toBe("Everyone's.");
  });
});

describe('attachments', () => {
  const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  const PDF = Buffer.from('%PDF-1.7\n%%EOF');
  const media = [
    { mediaType: 'image/png', base64: PNG.toString('base64') },
    { mediaType: 'application/pdf', base64: PDF.toString('base64') },
  ];
  const textOf = ({ messages }) => messages.map(({ text }) => text).join('\n');
  const upload = async (name, bytes) => (await shared.current.api('POST', `/files?name=${name}`, bytes)).body.id;
  const describing = () => {
    model.script = () => 'Seen.';
  };

  test('uploaded images, PDFs and text reach the model, also for a follow-up, and only from their uploader', async () => {
    const { run, api } = shared.current;
    describing();
    const attachments = [
      await upload('CHART.PNG', PNG),
      await upload('deck.pdf', PDF),
      await upload('notes.txt', Buffer.from('\ufeffGrüße')),
      await upload('main.ts', Buffer.from('const answer = 42;')),
      await upload('all.zip', Buffer.from('504b0304ff', 'hex')),
    ];
    for (const agent of ['atlas', 'birch']) {
      await run({ agent, message: 'Read these.', attachments, conversation_key: 'files' });
      await run({ agent, message: 'And page 2?', conversation_key: 'files' });
    }
    expect(model.requests).toHaveLength(4);
    for (const request of model.requests) {
      expect(request.files).toEqual(media);
      expect(textOf(request)).toMatch(/notes.txt:\nGrüße\n.*main.ts:\nconst answer = 42;\n.*all.zip.*cannot read/);
    }
    expect((await api('POST', '/runs', { agent: 'atlas', message: 'Mine?', attachments }, { as: BOB })).status).toBe(
      400,
    );
  });

  test('ask --attach sends files', async () => {
    const { write, cli } = shared.current;
    describing();
    await Promise.all([write('chart.png', PNG), write('deck.pdf', PDF)]);
    expect((await cli(['ask', 'Read.', '--attach', 'chart.png', '--attach', 'deck.pdf'])).stdout).toBe('Seen.\n');
    expect(model.requests[0].files).toEqual(media);
  });

  test('a file that the provider refuses fails neither its turn nor the next', async () => {
    const { run } = shared.current;
    model.script = ({ files }) =>
      files.length > 0 ? { refuse: 'invalid', detail: 'Could not process image' } : 'Seen.';
    const turn = (more) => run({ agent: 'atlas', message: 'Read.', conversation_key: 'refused', ...more });
    expect((await turn({ attachments: [await upload('torn.png', PNG)] })).response).toBe('Seen.');
    expect(textOf(model.requests.at(-1))).toContain('torn.png was left out');
    expect((await turn()).response).toBe('Seen.');
  });

  const files = [
    { name: 'chart.png', mimetype: 'image/png', bytes: PNG },
    { name: 'deck.pdf', mimetype: 'application/pdf', bytes: PDF },
  ];

  test("Slack's files arrive, and no request follows a redirect to another host", async () => {
    const { switches } = shared.current.slack;
    const elsewhere = new LoopbackServer();
    const visits = [];
    elsewhere.http.on('request', (request, response) => response.end(String(visits.push(request.url))));
    await elsewhere.start();
    onTestFinished(() => elsewhere.stop());
    switches.urlPrivateRedirectsTo = elsewhere.origin;
    describing();
    expect(await inSlack('Read.', { channel: 'C1', files })).toBe('Seen.');
    expect(model.requests[0].files).toEqual(media);
    expect(visits).toEqual([]);
  });

  test('a sign-in page in place of a Slack file becomes a note, and the log names the missing scope', async () => {
    shared.current.slack.switches.downloadsShowSignIn = true;
    describing();
    expect(await inSlack('Read.', { channel: 'C1', files: files.slice(0, 1) })).toBe('Seen.');
    expect(model.requests).toMatchObject([{ files: [], text: expect.stringContaining('chart.png could not be read') }]);
    await waitFor(() => shared.current.output.includes('files:read'));
  });
});

describe('artifacts', () => {
  async function make(...names) {
    const calls = names.map((name) => ({ name: 'create_artifact', input: { name, content: '<script>go()</script>' } }));
    model.script = inRounds({ calls }, 'Here.');
    return shared.current.run({ agent: 'atlas', message: 'Make them.' });
  }

  test('each is listed and linked, opens with no key, and cannot run script', async () => {
    const { artifacts, response } = await make('page.html', 'logo.svg', 'Q3 [final] (ü)?.txt', '../up.csv');
    const served = {};
    for (const { name, kind, url } of artifacts) {
      expect(response).toContain(`](${url})`);
      const answer = await fetch(url);
      expect(await answer.text()).toBe('<script>go()</script>');
      expect(answer.headers.get('content-security-policy')).toBe("sandbox; default-src 'none'");
      expect(answer.headers.get('x-content-type-options')).toBe('nosniff');
      served[name] = [kind, answer.headers.get('content-disposition').split(';')[0]];
    }
    expect(served).toEqual({
      'page.html': ['document', 'attachment'],
      'logo.svg': ['image', 'attachment'],
      'Q3 [final] (ü)?.txt': ['document', 'inline'],
      '.._up.csv': ['document', 'attachment'],
    });
  });

  test('a link lasts 30 days, then needs the key of someone who may see the run, and cannot be altered', async () => {
    const { url: baseUrl, stores, keyFor } = shared.current;
    const { artifacts, run_id: runId } = await make('report.txt');
    const [, digest, expires] = /(\w+)\/report.txt\?token=(\d+)/.exec(artifacts[0].url);
    const statusOf = async (url, as) =>
      (await fetch(url, { headers: as && { authorization: `Bearer ${await keyFor(as)}` } })).status;
    expect((expires - Date.now() / 1000) / 86_400).toBeCloseTo(30, 1);
    for (const [from, to] of [
      ['report.txt', 'report.html'],
      [expires, `${expires}0`],
      [runId, 'run_other'],
      [/\?.*/, ''],
    ]) {
      expect(await statusOf(artifacts[0].url.replace(from, to), ANN)).toBe(403);
    }

    const log = await connectLog({ url: stores.natsUrl, rootKey: ROOT_KEY, logger: silentLogger, patienceMs: 10_000 });
    const old = urlOfArtifact(baseUrl, log.secrets, {
      runId,
      digest,
      name: 'report.txt',
      expires: expires - 31 * 86_400,
    });
    await log.close();
    expect([await statusOf(old), await statusOf(old, BOB), await statusOf(old, ANN)]).toEqual([401, 404, 200]);
  });
});
