import type { Attachment } from '@onedoor/agent';
import { messageOf, type RunRow } from '@onedoor/contracts';
import type { RunnerOptions } from './options.ts';

/** All of a turn's files are in memory at once. */
const MAX_TURN_BYTES = 100 * 1024 * 1024;

/** A file on a platform that cannot be read does not fail the run: the agent gets a note in its place. */
export async function fetchAttachments(
  { log, platforms, logger }: RunnerOptions,
  { runId, asked, to = asked?.from }: RunRow,
): Promise<{ attachments: Attachment[]; notes: string[] }> {
  const attachments: Attachment[] = [];
  const notes: string[] = [];
  let totalBytes = 0;
  for (const file of asked?.files ?? []) {
    const skip = (cause: string): undefined => {
      logger.warn({ runId }, `An attachment could not be read. ${cause}`);
      notes.push(`(The attachment ${file.name} could not be read. ${cause})`);
    };
    const bytes =
      totalBytes >= MAX_TURN_BYTES
        ? skip('The files before it are already over 100 MB.')
        : 'digest' in file
          ? ((await log.files.find(file.digest)) ?? skip('It has been erased.'))
          : await platforms(to?.platform ?? '', to?.workspace)
              ?.download(file)
              .catch((error) => skip(messageOf(error)));
    if (!bytes) continue;
    totalBytes += bytes.length;
    attachments.push({ name: file.name, mediaType: file.mediaType, bytes });
  }
  return { attachments, notes };
}
