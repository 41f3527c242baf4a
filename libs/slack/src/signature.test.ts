import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { signatureFault } from './signature.ts';

const body = Buffer.from('{"url":"https:\\/\\/example.com"}');
const signed = (timestamp) => ({
  timestamp,
  body,
  signature: `v0=${createHmac('sha256', 'secret').update(`v0:${timestamp}:${body}`).digest('hex')}`,
});

test('a signed request holds for five minutes either way, and no longer', () => {
  const faults = [700, 699, 1300, 1301].map((seconds) => signatureFault(signed('1000'), 'secret', seconds * 1000));
  expect(faults.map(Boolean)).toEqual([false, true, false, true]);
});

test.each([
  { ...signed('1000'), body: Buffer.from('{"url":"https://example.com"}') },
  { ...signed('1000'), signature: 'v0=é' },
  signed('soon'),
])('a changed body, a misshapen signature or a timestamp that is no number is a fault (%#)', (request) => {
  expect(signatureFault(request, 'secret', 1_000_000)).toBeDefined();
});
