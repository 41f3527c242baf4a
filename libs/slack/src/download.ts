import { MAX_FILE_BYTES, OnedoorError, type PlatformFile } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { Agent, request } from 'undici';
import type { SlackSettings } from './client.ts';

const MAX_REDIRECTS = 3;
const DOWNLOAD_TIMEOUT_MS = 60_000;
const SLACK_HOST = /(^|\.)(slack\.com|slack-edge\.com|slack-files\.com|slack-gov\.com)$/;

const downloads = new Agent({ maxResponseSize: MAX_FILE_BYTES });

function unreadable(cause: string): OnedoorError {
  return new OnedoorError('slack.file_unreadable', cause);
}

/** Redirects are followed by hand, so that no request, and so no token, goes anywhere but to Slack. */
export async function downloadFile(
  client: WebClient,
  settings: SlackSettings,
  file: PlatformFile,
): Promise<Uint8Array> {
  // In a shared channel the event holds only the file's id.
  const stub = file.url ? undefined : (await client.files.info({ file: file.id })).file;
  let address = file.url ?? stub?.url_private_download ?? stub?.url_private;
  const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);

  for (let redirects = 0; address && redirects <= MAX_REDIRECTS; redirects++) {
    const url: URL = new URL(address);
    const trusted =
      (url.protocol === 'https:' && SLACK_HOST.test(url.hostname)) || url.origin === new URL(settings.apiUrl).origin;
    if (!trusted) throw unreadable('It is stored outside Slack.');
    const { statusCode, headers, body } = await request(url, {
      dispatcher: downloads,
      headers: { authorization: `Bearer ${settings.botToken}` },
      signal,
    });
    const isSignInPage = String(headers['content-type']).startsWith('text/html') && file.mediaType !== 'text/html';
    const tooLarge = Number(headers['content-length']) > MAX_FILE_BYTES;
    if (statusCode === 200 && !isSignInPage && !tooLarge) return new Uint8Array(await body.arrayBuffer());
    await body.dump();
    if (tooLarge) throw unreadable('It is larger than 50 MB.');
    if (statusCode === 200)
      throw unreadable('Slack sent a sign-in page. Add the scope files:read to the app, and reinstall it.');
    if (!headers.location) throw unreadable(`Slack answered HTTP ${statusCode}.`);
    address = new URL(String(headers.location), url).href;
  }
  throw unreadable('Slack gave no address that leads to it.');
}
