import { messageOf, OnedoorError, type PlatformFile } from '@onedoor/contracts';
import { patiently } from './faults.ts';
import type { Google } from './google.ts';

const DOWNLOAD_TIMEOUT_MS = 60_000;

/** Through the API, by the name of its data. The links in an attachment are for people, and get no token. */
export async function downloadFile(google: Google, { url: resourceName }: PlatformFile): Promise<Uint8Array> {
  const unreadable = (cause: string): OnedoorError => new OnedoorError('gchat.file_unreadable', cause);
  if (!resourceName) throw unreadable('It is a Google Drive file, which the app cannot open. Upload a copy instead.');
  const { media } = await google.chat();
  const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  const options = { responseType: 'arraybuffer', timeout: DOWNLOAD_TIMEOUT_MS, signal } as const;
  try {
    const data = await patiently(() => media.download({ resourceName, alt: 'media' }, options), signal);
    return new Uint8Array(data as Buffer);
  } catch (error) {
    const tooLarge = (error as { code?: string }).code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE';
    throw unreadable(tooLarge ? 'It is larger than 50 MB.' : messageOf(error));
  }
}
