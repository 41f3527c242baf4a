import { expect, test } from 'vitest';
import { Copies } from './copies.ts';
import { Trail } from './trail.ts';

const queued = (text, job) => ({ type: 'run.queued', run: { runId: 'run_1', job }, content: { text } });

test("an erased playbook goes from the automations that carried it out, and nobody's own words go with it", () => {
  const copies = new Copies(new Trail([]));
  copies.noteErased({ type: 'note.saved', content: { name: 'Refunds', text: 'Ask Bob for the ledger.' } });
  const job = { jobId: 'job_1' };
  const events = [
    queued('Carry out the playbook "Refunds":\n\nAsk Bob for the ledger.\n\nFor March.', job),
    queued('Carry out the playbook "Invoices":\n\nAsk Ann for the list.', job),
    queued('Carry out the playbook "Refunds":\n\nAsk Bob for the ledger.'),
    queued('Ask Bob for the ledger.', job),
  ];
  expect(events.map((event) => copies.includes(event))).toEqual([true, false, false, false]);
});
