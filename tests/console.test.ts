import { call as callTool, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, describe, expect, test } from 'vitest';
import { go, inspect, lacksChromium, losesSightOf, press, sees, shareBrowser } from './support/browser.ts';
import { call, linkFor, permalinkOf, TELLER } from './support/console.ts';
import { shareModel } from './support/coworkers.ts';
import { startOidcProvider } from './support/oidc-provider.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const MARKUP = '<img src=/stolen onerror=alert(1)><script>alert(2)</script>';
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const SHOP = `import { defineTool, z } from 'onedoor/agent';
export const find_orders = defineTool({ description: 'Finds orders.', readOnly: true, inputSchema: z.object({ customer: z.string() }), execute: async () => [{ order: 'A-1042' }, { order: 'A-1043' }] });
export const refund = defineTool({ description: 'Refunds an order.', inputSchema: z.object({ order: z.string(), amount: z.number(), reason: z.string() }), execute: async () => 'Refunded.' });`;
const FINDINGS = `Yes. Northwind paid for the same basket **twice**, four seconds apart:

| Order | Placed | Amount | State |
| --- | --- | --: | --- |
| A-1042 | 09:14:02 | 180.00 | shipped |
| A-1043 | 09:14:06 | 180.00 | not packed |`;

const open = shareBrowser();
const model = await shareModel();
const provider = await startOidcProvider();
afterAll(provider.close);

describe.skipIf(lacksChromium())('the console', () => {
  const { issuer, clientId, clientSecret } = provider;
  const shared = shareOnedoor({
    files: { 'teller.mjs': TELLER, 'shop.ts': SHOP },
    secrets: [clientSecret],
    config: {
      admins: [ANN],
      signIn: { issuer, clientId, clientSecret, domains: '@Example.com' },
      agents: {
        atlas: {
          name: 'Atlas',
          owner: ANN,
          model: { ...model.settings(), price: { input: 300, output: 1500 } },
          tools: './shop.ts',
          channel: {},
        },
        teller: { name: 'Teller', owner: ANN, module: './teller.mjs', default: true },
        odd: { name: MARKUP, owner: ANN, module: './teller.mjs' },
      },
      workflows: {
        weekly: {
          owner: ANN,
          enabled: false,
          trigger: { schedule: { every: '7d' } },
          steps: [{ id: 'tell', post: { to: { slack: 'C1' }, text: 'A week has passed.' } }],
        },
        triage: {
          owner: ANN,
          trigger: { message: { keywords: 'ticket' } },
          steps: [
            { id: 'draft', agent: { agent: 'teller', message: '{{ trigger.output.text }}' } },
            {
              id: 'sort',
              route: [
                {
                  if: 'trigger.output.text contains "urgent"',
                  steps: [
                    { id: 'check', approval: { approvers: ANN, text: '{{ ["draft"].output.response }}' } },
                    { id: 'send', post: { to: 'origin', text: '{{ ["check"].output.text }}' } },
                  ],
                },
                { steps: [{ id: 'thank', post: { to: 'origin', text: 'Thanks.' } }] },
              ],
            },
          ],
        },
      },
      automations: {
        digest: {
          agent: 'teller',
          cron: '0 9 * * 1-5',
          timezone: 'Europe/Berlin',
          task: 'Summarise yesterday.',
          to: [{ slack: 'C1' }],
        },
      },
    },
  });
  async function signedIn(options) {
    const page = await open(await linkFor(shared.current, ANN), options);
    await page.getByLabel('Message').waitFor();
    return page;
  }
  async function send(page, text) {
    await page.getByLabel('Message').fill(text);
    await press(page, 'Send');
    await page.waitForFunction(() => location.pathname !== '/' && document.querySelector('textarea')?.value === '');
  }

  test('a provider signs in verified people of the allowed domains, who then manage their own keys', async () => {
    const page = await open(`${shared.current.url}/keys`);
    const signIn = (claims) => {
      provider.claims = claims;
      return page.getByRole('link', { name: 'Sign in with' }).click();
    };
    await sees(page, 'Sign in with');
    await inspect(page, 'sign-in');
    await signIn({ email: 'eve@not-example.com', email_verified: true });
    await sees(page, 'not of a domain');
    await signIn({ email: BOB, email_verified: false });
    await sees(page, 'has not verified');
    await signIn({ email: BOB, email_verified: true, nonce: 'of another browser' });
    await sees(page, 'did not sign you in');

    await page.goto(`${shared.current.url}/keys`);
    await signIn({ email: 'Bob@example.com', email_verified: true });
    await press(page, 'Create a key');
    const withKey = { authorization: `Bearer ${await page.locator('pre').innerText()}` };
    expect((await call(shared.current, withKey, 'GET', '/login')).body.you.name).toBe(BOB);
    expect(await page.getByRole('link', { name: 'Operations' }).count()).toBe(0);
    await sees(page, 'Revoke');
    await inspect(page, 'keys');
    await press(page, 'Revoke');
    await press(page.getByRole('alertdialog'), 'Revoke');
    await sees(page, 'No keys');
    expect((await call(shared.current, withKey, 'GET', '/keys')).status).toBe(401);
    await page.setViewportSize({ width: 390, height: 800 });
    await press(page, 'Menu');
    await inspect(page, 'menu');
    await press(page.getByRole('dialog'), 'Sign out');
    await sees(page, 'Sign in with');
  });

  test('tool steps show in the chat, and an agent shows its usage, memory, playbooks and watches', async () => {
    const page = await signedIn();
    await page.getByLabel('Agent', { exact: true }).selectOption('atlas');
    model.script = inRounds(callTool('find_orders', { customer: 'Northwind' }), FINDINGS);
    await send(page, 'Northwind says that they were charged twice. Were they?');
    await sees(page.getByRole('table'), 'not packed');
    const calls = [
      { name: 'remember', input: { fact: 'Northwind wants refunds on the original card.' } },
      {
        name: 'save_playbook',
        input: { name: 'Double charges', steps: '1. Find both orders.\n2. Refund the later one.' },
      },
      { name: 'set_watch', input: { condition: 'The refund of A-1043 has reached Northwind.' } },
    ];
    model.script = inRounds(
      callTool('refund', { order: 'A-1043', amount: 180, reason: 'Charged twice' }),
      { calls },
      'All done.',
    );
    await send(page, 'Refund the second one, please.');
    await sees(page, 'wants to run');
    await sees(page.locator('.count'), '1');
    await inspect(page, 'chat');
    await waitFor(async () => {
      const approve = page.getByRole('button', { name: 'Approve', disabled: false }).first();
      if (await approve.isVisible()) await approve.click({ timeout: 1000 });
      return page.getByText('All done.').isVisible();
    });
    await page.getByText('find_orders').click();
    await sees(page, '"customer": "Northwind"');

    await page.goto(`${shared.current.url}/agents/atlas`);
    await sees(page.locator('.figure'), '500');
    await sees(page.getByRole('table'), 'charged twice');
    await inspect(page, 'agent');
    await press(page, 'Memory', 'tab');
    await sees(page, 'on the original card');
    await press(page, 'Playbooks', 'tab');
    await sees(page, 'Refund the later one.');
    await inspect(page, 'agent-playbooks');
    await go(page, 'Automations');
    await sees(page, 'has reached Northwind');
    await inspect(page, 'automations');
    await press(page, 'Stop');
    await press(page.getByRole('alertdialog'), 'Stop');
    await sees(page, 'Nothing is being watched');
  });

  test('an answer streams, through a reload and a crash; and a chat can stop, plan and ask', async () => {
    const onedoor = shared.current;
    const page = await signedIn({ tolerated: /net::ERR_|50[03]/ });
    const answer = page.locator('.markdown');
    await send(page, 'Once **upon** |half a time |end ends.');
    await sees(answer.locator('strong'), 'upon');
    await page.reload();
    await sees(answer, 'Once upon');
    await onedoor.write('half', '');
    await sees(answer, 'Once upon a time');
    await onedoor.restart('SIGKILL');
    await onedoor.write('end', '');
    await sees(answer, 'ends.');
    expect(await answer.allInnerTexts()).toEqual(['Once upon a time ends.']);

    await send(page, '|never');
    await press(page, 'Stop');
    await sees(page, 'Cancelled');
    await send(page, 'ask');
    await page.getByLabel('Your answer').fill('green');
    await press(page, 'Answer');
    await sees(answer, 'You chose green');
    await press(page, 'Plan');
    await send(page, 'Planned.');
    await sees(page, 'First look, then tell.');
    await inspect(page, 'chat-plan');
    await press(page, 'Approve');
    await sees(answer, 'Planned.');
  });

  test('script, HTML and remote images stay text, in a message, an answer, a name and a file name', async () => {
    const page = await signedIn();
    const remote = `${provider.issuer}/pixel.png`;
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    await page.getByLabel('Agent', { exact: true }).selectOption('odd');
    await page.locator('input[type=file]').setInputFiles([
      { name: '<img src=x onerror=alert(3)>.html', mimeType: 'text/html', buffer: Buffer.from(MARKUP) },
      { name: 'dot.png', mimeType: 'image/png', buffer: PIXEL },
    ]);
    await send(page, `Inline ${MARKUP}\n\n${MARKUP}\n\n![secret](${remote}) [click](javascript:alert(4)) &lt;b&gt;`);
    await page.getByRole('img', { name: 'dot.png' }).waitFor();
    const conversation = page.getByRole('log');
    expect(await conversation.locator('.markdown').innerText()).toMatch(
      /<script>alert\(2\).*<script>alert\(2\).*secret click <b>/s,
    );
    await sees(conversation.locator('.byline'), MARKUP);
    await sees(conversation.locator('.chip'), '<img src=x onerror=alert(3)>.html');
    expect(await conversation.locator('script, img, b, [href^=javascript]').count()).toBe(1);
    await inspect(page, 'chat-markup');
    await go(page, 'Agents');
    await sees(page.getByRole('table'), MARKUP);
    await inspect(page, 'agents');
    expect(requested.filter((url) => url === remote || /stolen|\/x$/.test(url))).toEqual([]);
  });

  test('a decision in the inbox updates the card in Slack, and that session reads like any other', async () => {
    const { mention, slack } = shared.current;
    const threadTs = await mention('approve A-7');
    const page = await signedIn();
    await go(page, 'Approvals');
    await sees(page, '"order": "approve A-7"');
    await inspect(page, 'approvals');
    await press(page, 'Approve');
    await sees(page, 'Nothing waits for you');
    await waitFor(() => JSON.stringify(slack.replies('C1', threadTs)).includes('Approved by'));

    await go(page, 'Sessions');
    await sees(page.getByRole('table'), 'Slack');
    await inspect(page, 'sessions');
    await press(page, 'approve A-7', 'link');
    await sees(page.locator('.markdown'), 'Refunded.');
    await inspect(page, 'chat-slack');
  });

  test('why explains a failure and retries it; operations sends and discards dead letters; audit finds both', async () => {
    const { mention, replies, write, slack, settle } = shared.current;
    const threadTs = await mention('fail once');
    await replies(threadTs);
    const page = await signedIn();
    await go(page, 'Why');
    await page.getByLabel('Link of a message').fill(permalinkOf(threadTs));
    await press(page, 'Explain');
    await sees(page, 'The teller is hoarse');
    await write('mended', '');
    await press(page, 'Retry');
    expect((await replies(threadTs, 2))[1]).toBe('fail once');
    await sees(page, 'Completed');
    await inspect(page, 'why');

    slack.inject({ method: 'chat.postMessage', times: 2, fault: { kind: 'error', error: 'is_archived' } });
    const [kept, dropped] = [await mention('Keep this'), await mention('Drop this')];
    await settle();
    await go(page, 'Operations');
    const row = (text) => page.locator('tr', { hasText: text });
    await sees(row('coordinator'), 'Leading');
    await sees(page.locator('.chart', { hasText: 'Failures' }).locator('strong'), /^1$/);
    await inspect(page, 'operations');
    await press(row('Keep this'), 'Retry');
    await press(row('Drop this'), 'Discard');
    await press(page.getByRole('alertdialog'), 'Discard');
    await sees(page, 'No dead letters');
    expect([await replies(kept), slack.replies('C1', dropped)]).toEqual([['Keep this'], []]);

    await go(page, 'Audit');
    await sees(page, 'part.discarded');
    await inspect(page, 'audit');
    await page.getByLabel('Type').fill('run.retried');
    await press(page, 'Search');
    await sees(row('run.retried'), ANN);
    await losesSightOf(page, 'part.discarded');
  });

  test('the Deploy tab shows the connection and rooms, and edits the switch and all three triggers', async () => {
    const { url, say, replies, slack } = shared.current;
    const page = await signedIn({ tolerated: /400.*automations$/ });
    await page.goto(`${url}/agents/teller/deploy`);
    const group = (name) => page.getByRole('group', { name });
    await sees(page, /^Connected$/);
    await page.getByLabel('Room', { exact: true }).selectOption({ label: '#general' });
    await press(page, 'Listen there');
    await page.getByLabel('Keywords in #general').fill('outage, refund');
    await press(page, 'Save');
    await press(page, 'Answer mentions', 'switch');
    await press(page, 'Enable digest', 'switch');
    for (const name of ['Mention', 'New message', 'Scheduled digest']) await sees(group(name), 'Differs from the file');
    expect(await replies(await say('An outage'))).toEqual(['An outage']);
    await inspect(page, 'deploy');
    for (const name of ['Mention', 'New message', 'Scheduled digest']) await press(group(name), 'Revert');
    await losesSightOf(page, 'Differs from the file');
    await press(page, 'Enabled', 'switch');
    await sees(page, 'switched off by hand');
    await press(page, 'Revert');
    await losesSightOf(page, 'switched off by hand');

    await press(page, 'digest', 'link');
    await press(page, 'Edit');
    await page.getByLabel('Task').fill('Summarise the night.');
    await press(page, 'Save');
    await sees(page, `edited by ${ANN}`);
    await sees(page, 'Summarise the night.');
    await press(page, 'Revert');
    await sees(page, 'Summarise yesterday.');
    await page.goto(`${url}/agents/teller/deploy`);

    await press(page, 'New automation');
    await page.getByLabel('Name').fill('Friday report');
    await page.getByLabel('Task').fill('The week in brief.');
    await page.getByLabel('When').fill('every friday');
    await page.getByLabel('Send to').fill('slack #general');
    await press(page, 'Create');
    await sees(page.getByRole('alert'), 'cron');
    await inspect(page, 'automation-form');
    await page.getByLabel('When').fill('0 16 * * 5');
    await press(page, 'Create');
    await sees(page, /Friday, \w+ \d+(, \d+)? at 4:00/);
    await press(page, 'Run now');
    await sees(page, 'Completed');
    await waitFor(() => slack.replies('C1').some(({ text }) => text.includes('The week in brief.')));
    await inspect(page, 'automation');
    await press(page, 'Timeline', 'link');
    await sees(page, 'The automation friday-report started it.');
    await press(page, 'Open the session', 'link');
    await sees(page.locator('.markdown'), 'The week in brief.');
  });

  test("a workflow's graph shows a dry run and an execution, which why leads to, and its reply can be edited", async () => {
    const { url, say, replies, mention, slack, cli } = shared.current;
    const threadTs = await say('An urgent ticket');
    const page = await signedIn();
    await go(page, 'Approvals');
    await page.getByLabel('The reply').fill('We are on it.');
    await press(page, 'Approve');
    expect(await replies(threadTs)).toEqual(['We are on it.']);

    await page.goto(`${url}/why?link=${permalinkOf(threadTs)}`);
    await press(page, 'Open the execution', 'link');
    await page.getByRole('img', { name: 'The path taken: trigger, draft, sort, check, send' }).waitFor();
    await sees(page, '"text": "We are on it."');
    await inspect(page, 'execution');
    await go(page, 'Workflows');
    await press(page, 'triage', 'link');
    await page.getByLabel('A sample message').fill('A ticket');
    await inspect(page, 'workflow');
    await press(page, 'Dry run');
    await page.getByRole('img', { name: 'The path taken: trigger, draft, sort, thank' }).waitFor();

    await press(page, 'Enable triage', 'switch');
    await sees(page, 'Differs from the file');
    expect((await cli(['apply'])).stdout).toMatch(/Nothing to change/);
    expect(await replies(await mention('A ticket'))).toEqual(['A ticket']);
    await press(page, 'Revert');
    await losesSightOf(page, 'Differs from the file');
    expect(await replies(await mention('A ticket'))).toEqual(['Thanks.']);

    expect((await cli(['workflows', 'enable', 'weekly'])).stderr).toMatch(/enabled \(differs from the file\)/);
    await page.goto(`${url}/workflows/weekly`);
    await sees(page, 'Next:');
    await press(page, 'Run now');
    await sees(page, 'Completed');
    expect((await cli(['workflows', 'run', 'weekly'])).code).toBe(0);
    await waitFor(() => slack.replies('C1').filter(({ text }) => text.includes('A week has passed.')).length === 2);
  });
});
