import { patternFault } from '@onedoor/contracts';
import { z } from 'zod';
import { anyCase, oneOrMany, Text } from './values.ts';

const PLATFORM_ID = /^(?:[CDG][A-Z0-9]+|spaces\/\S+)$/;

/** Whatever is not an id is a name, with or without its "#". */
export const Room = Text.max(100).transform((room) =>
  PLATFORM_ID.test(room) ? room : `#${room.replace(/^#/, '').toLowerCase()}`,
);

const Word = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), Text.max(200));
const Words = oneOrMany(Word).refine(
  (words) => words.length > 0,
  'must not be an empty list. Add one, or remove the key',
);

export const filterShape = {
  platform: anyCase(z.enum(['slack', 'gchat'])).optional(),
  keywords: Words.optional(),
  pattern: Text.superRefine((pattern, context) => {
    const fault = patternFault(pattern);
    if (fault) context.addIssue(fault);
  }).optional(),
  senders: Words.optional(),
  bots: Words.optional(),
};

export const Listen = z.preprocess(
  (value) => (typeof value === 'string' ? { room: value } : value),
  z.strictObject({ room: Room, ...filterShape }),
);

export const listeningShape = {
  listen: z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(Listen)).optional(),
  reads: oneOrMany(Room).optional(),
};
