import { appendFile } from 'node:fs/promises';
import { defineTool, z } from 'onedoor/agent';

const LEDGER = new URL('../refunds.jsonl', import.meta.url);

// It is not marked `readOnly`, so each call needs approval, and none is repeated after a crash.
export default defineTool({
  description: 'Refund an order, by entering it in the ledger that accounts pays out from.',
  inputSchema: z.object({ order: z.string(), euros: z.number().positive() }),
  async execute({ order, euros }, { sender }) {
    await appendFile(LEDGER, `${JSON.stringify({ order, euros, askedBy: sender.id })}\n`);
    return `Refunded ${euros} euros for order ${order}.`;
  },
});
