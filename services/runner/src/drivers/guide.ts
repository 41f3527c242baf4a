import type { Execution } from '../worker/execution.ts';

const FIRST_CONFIG = `agents:
  echo: { owner: you@example.com, module: ./echo.mjs }`;
const FIRST_AGENT = 'export default async (turn) => `You said: ${turn.text}`;';

/** Answers when no agent is configured. */
export async function guideDriver({ host }: Execution): Promise<string> {
  const { configFile, url, platforms, keys, deadLetters } = await host.systemState();
  return [
    'I am the built-in guide. I use no model, so I cannot read your message, but it came through the log and a runner, as every message does.',
    [
      `- Config: ${configFile ? `${configFile}, with no agents` : 'none yet'}`,
      `- Address: ${url}`,
      `- Platforms configured: ${platforms.join(', ') || 'none'}`,
      `- API keys: ${keys}`,
      `- Replies that could not be delivered: ${deadLetters}`,
    ].join('\n'),
    'To put your own agent in my place, save this as `echo.mjs`:',
    `\`\`\`js\n${FIRST_AGENT}\n\`\`\``,
    'and this as `onedoor.yaml`. It takes effect when you save it.',
    `\`\`\`yaml\n${FIRST_CONFIG}\n\`\`\``,
  ].join('\n\n');
}
