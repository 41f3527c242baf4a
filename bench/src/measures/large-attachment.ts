import { createHash, randomBytes } from 'node:crypto';
import type { Measure } from '../bench.ts';
import type { Exchange } from '../slack/driver.ts';
import { tenfold } from '../tenfold.ts';

const MEGABYTE = 1024 * 1024;
const HASHER = `import { createHash } from 'node:crypto';
export default async ({ attachments }) => createHash('sha256').update(attachments[0].bytes).digest('hex');`;

/** No two are alike, since a file that is already stored is not stored again. */
function attachmentOf(bytes: number): Exchange {
  const attachment = randomBytes(bytes);
  return { text: 'What is its digest?', attachment, answer: createHash('sha256').update(attachment).digest('hex') };
}

export const largeAttachment: Measure = (bench) => {
  const megabytes = bench.quick ? 10 : 50;
  return tenfold(bench, {
    name: 'large-attachment',
    agent: HASHER,
    exchangeOf: attachmentOf,
    bytes: megabytes * MEGABYTE,
    titles: { large: `A ${megabytes} MB attachment`, small: `${megabytes / 10} MB`, slack: 'from Slack' },
  });
};
