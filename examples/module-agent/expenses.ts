import { appendFile } from 'node:fs/promises';
import type { Turn } from 'onedoor/agent';

const LEDGER = new URL('./payments.csv', import.meta.url);
const CLAIM = /^\s*(\p{L}[\p{L} ]*?) (\d+(?:\.\d\d)?)\s*$/u;

// After a crash or a wait this runs again from the top, and each step that finished returns its record.
export default async function (turn: Turn): Promise<string> {
  const claims = turn.text.split(',').map((claim) => CLAIM.exec(claim)?.slice(1));
  if (claims.includes(undefined)) return 'Write each claim as a name and an amount: `Ann 12.50, Bob 30`.';
  const rows = claims.map((claim) => `${claim?.join(',')}\n`);
  if (turn.mode === 'plan') return `I would pay ${rows.length} claims, once they are approved.`;

  if (!(await turn.approve('pay', { claims }))) return 'Nothing was paid, since it was not approved.';
  for (const row of rows) await turn.step('record payment', () => appendFile(LEDGER, row));
  await turn.artifact({ name: 'paid.csv', data: `name,euros\n${rows.join('')}` });
  return `Paid ${rows.length} claims.`;
}
