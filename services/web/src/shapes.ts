import { Handle } from '@onedoor/contracts';
import { z } from 'zod';

// What many routes take or give.

/** What stands for an id in a path or a cursor. Nothing else reaches a query. */
export const Key = z.string().regex(/^[\w.-]{1,200}$/, 'must be letters, digits, ".", "-" or "_"');
export const ById = z.object({ id: Key });
export const ByHandle = z.object({ id: Handle });
export const PageQuery = z.object({
  cursor: Key.optional(),
  limit: z.coerce.number().int().min(1).max(500).default(100),
});

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });

export const Switch = z.strictObject({
  enabled: z.boolean().nullable().describe('Null goes back to all that the config says.'),
});
