// What the benchmark tells each peer. The peers are plain JavaScript, so that the type checker needs none of their packages.
function required(name) {
  if (!process.env[name]) throw new Error(`${name} is not set. Start the peers with "npm run bench".`);
  return process.env[name];
}

export const host = '127.0.0.1';
export const port = Number(required('PORT'));
export const botToken = required('SLACK_BOT_TOKEN');
export const signingSecret = required('SLACK_SIGNING_SECRET');
export const apiUrl = required('SLACK_API_URL');
export const redisUrl = () => required('REDIS_URL');

/** Slack's client would otherwise hold back all but 100 requests, and Onedoor's holds back none. */
export const clientOptions = { slackApiUrl: apiUrl, maxRequestConcurrency: Number.POSITIVE_INFINITY };

export const echo = (text) => `You said: ${text.replace(/^\S+ /, '')}`;
export const announce = () => console.log('The peer is ready');
