import { describe, expect, test } from 'vitest';
import { go, inspect, lacksChromium, losesSightOf, press, sees, shareBrowser } from './support/browser.ts';
import { shareModel } from './support/coworkers.ts';
import { startOnedoor } from './support/onedoor.ts';

const open = shareBrowser();
const model = await shareModel();

describe.skipIf(lacksChromium())('with no config', () => {
  test('the link that up prints leads from the guide to a model and to Slack', async () => {
    const onedoor = await startOnedoor({ config: null });
    const [link] = /http\S+sign-in#\S+/.exec(onedoor.process.stdout);
    const page = await open(link);
    await sees(page, 'Welcome to Onedoor');
    await sees(page, 'Connect a model');
    await inspect(page, 'first-run');

    const empty = {
      Approvals: 'Nothing waits for you',
      Sessions: 'No sessions yet',
      Automations: 'Nothing is being watched',
      Workflows: 'No workflows yet',
      Why: 'Paste a link',
      Operations: 'No dead letters',
      'API keys': 'No keys',
    };
    for (const [name, text] of Object.entries(empty)) {
      await go(page, name);
      await sees(page, text);
      await inspect(page, `empty-${name.toLowerCase().replace(' ', '-')}`);
    }

    await page.keyboard.type('gc');
    await page.getByLabel('Message').fill('hello');
    await page.keyboard.press('Enter');
    await sees(page, 'I am the built-in guide');
    await inspect(page, 'guide');

    await go(page, 'New chat');
    await press(page, 'Local');
    await page.getByLabel('Model id').fill('qwen3');
    await page.getByLabel('Your email').fill('ann@example.com');
    const { baseUrl, apiKey } = model.settings();
    const agents = (await page.locator('pre').innerText()).replace(
      /baseUrl: .*/,
      `baseUrl: ${baseUrl}\n      apiKey: ${apiKey}`,
    );
    await onedoor.write('onedoor.yaml', agents);
    await sees(page, 'What can Atlas do for you?');

    await press(page, 'Connect Slack');
    const creation = new URL(await page.getByRole('link', { name: 'Create the app in Slack' }).getAttribute('href'));
    expect(JSON.parse(creation.searchParams.get('manifest_json')).display_information.name).toBe('Atlas');
    await inspect(page, 'first-run-slack');
    const section = await page.locator('pre').last().innerText();
    await onedoor.write('.env', `SLACK_APP_TOKEN=${onedoor.slack.appToken}`);
    await onedoor.write('onedoor.yaml', `${agents}\n${section}\n  apiUrl: \${SLACK_API_URL}`);
    await losesSightOf(page, 'Connect a model');

    await page.getByLabel('Message').fill('Are you there?');
    await press(page, 'Send');
    await sees(page, 'Hello.');

    const second = await open(link, { tolerated: /403/ });
    await sees(second, 'This link has been used');
    await inspect(second, 'sign-in-refused');
  });
});
