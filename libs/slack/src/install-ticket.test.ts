import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { approvalIn, makeTicket } from './install-ticket.ts';

const signerOf = (key) => ({ sign: (_purpose, text) => createHmac('sha256', key).update(text).digest('base64url') });

test('a ticket approves its workspace until it expires, and for this deployment alone', () => {
  const ticket = makeTicket(signerOf('ours'), 'T1', 2000);
  expect(approvalIn(signerOf('ours'), ticket, 1999)).toEqual({ workspace: 'T1', expiresAtMs: 2000 });
  expect(approvalIn(signerOf('ours'), ticket, 2000)).toBeUndefined();
  expect(approvalIn(signerOf('ours'), ticket.replace('.2000.', '.9000.'), 1999)).toBeUndefined();
  expect(approvalIn(signerOf('theirs'), ticket, 1999)).toBeUndefined();
});
