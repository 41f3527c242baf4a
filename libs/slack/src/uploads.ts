import { messageOf, type PostResult, type Uploads } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { request } from 'undici';
import { codeOf, faultOf, faultOfRead, TOO_LATE } from './faults.ts';
import { channelOf } from './finding.ts';

const TRANSFER_TIMEOUT_MS = 120_000;
const WILL_NOT_TAKE =
  /^(missing_scope|file_upload.*|.*file_type.*|storage_limit_reached|snippet_too_large|posting_to_channel_denied|file_not_found)$/;

/** Slack's three steps, taken apart so that the file's id is recorded before anybody can see the file. */
export function createUploads(client: WebClient): Uploads {
  return {
    async stage(filename, data) {
      try {
        const slot = await client.files.getUploadURLExternal({ filename, length: data.length });
        const fault = await transfer(slot.upload_url ?? '', data);
        return fault ? { kind: 'not-sent', cause: fault } : { kind: 'staged', fileId: slot.file_id ?? '' };
      } catch (error) {
        return faultOfUpload(error);
      }
    },
    async share({ to, text: title }, id, startByMs) {
      try {
        const channel = await channelOf(client, to);
        if (Date.now() > startByMs) return TOO_LATE;
        const where = { channel_id: channel, thread_ts: to.thread };
        await client.apiCall('files.completeUploadExternal', { files: [{ id, title }], ...where });
        return { kind: 'sent', messageId: id };
      } catch (error) {
        return faultOfUpload(error);
      }
    },
    async find(_post, id) {
      const notShared = { kind: 'not-sent', cause: 'The file is not in the thread.' } as const;
      try {
        const { shares = {} } = (await client.files.info({ file: id })).file ?? {};
        return Object.keys(shares).length > 0 ? { kind: 'sent', messageId: id } : notShared;
      } catch (error) {
        return codeOf(error) === 'file_not_found' ? notShared : faultOfRead(error);
      }
    },
  };
}

/** Gives the fault, if there is one. The address is its own credential, so the token does not go there. */
async function transfer(url: string, data: Uint8Array): Promise<string | undefined> {
  try {
    const { statusCode, body } = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream' },
      body: data,
      signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS),
    });
    await body.dump();
    return statusCode === 200 ? undefined : `Slack answered the file with HTTP ${statusCode}.`;
  } catch (error) {
    return `Slack did not take the file (${messageOf(error)}).`;
  }
}

function faultOfUpload(error: unknown): PostResult {
  const fault = faultOf(error);
  return 'cause' in fault && WILL_NOT_TAKE.test(codeOf(error) ?? '') ? { ...fault, kind: 'refused' } : fault;
}
