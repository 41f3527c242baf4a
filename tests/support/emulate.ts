import { WebClient } from '@slack/web-api';
import { createEmulator } from 'emulate';
import { onTestFinished } from 'vitest';
import { ANN } from './onedoor.ts';
import { freePort } from './processes.ts';

/** A Slack stand-in that we did not write, and the `slack` section that points at it. */
export async function startEmulatedSlack() {
  const botToken = 'xoxb-emulated-token';
  const seed = {
    slack: {
      users: [
        { name: 'onedoor', email: 'bot@example.com' },
        { name: 'ann', email: ANN },
      ],
      channels: [{ name: 'agent-taken' }],
      tokens: [{ token: botToken, user: 'onedoor' }],
    },
  };
  const emulator = await createEmulator({ service: 'slack', port: await freePort(), seed });
  onTestFinished(() => emulator.close());
  const apiUrl = `${emulator.url}/api/`;
  return {
    client: new WebClient(botToken, { slackApiUrl: apiUrl, retryConfig: { retries: 0 } }),
    slack: { botToken, signingSecret: '${SLACK_SIGNING_SECRET}', apiUrl },
  };
}
