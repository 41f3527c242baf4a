import type { Post } from '@onedoor/contracts';
import { htmlOf } from './html.ts';
import type { EmailSettings } from './settings.ts';

const FIRST_WORDS = /[\p{L}\p{N}].{0,79}/u;

export interface Mail {
  from: EmailSettings['from'];
  to: string[];
  subject: string;
  messageId: string;
  headers: Record<string, string>;
  text: string;
  html: string;
}

export function mailOf({ id, author, subject, text }: Post, from: EmailSettings['from'], to: string[]): Mail {
  const opening = FIRST_WORDS.exec(text)?.[0].replace(/[*`]/g, '');
  return {
    from,
    to,
    subject: subject ?? [author?.name ?? 'Onedoor', opening].filter(Boolean).join(': '),
    // The same on every try, so that a mailbox can drop a second copy.
    messageId: `<${id}@${from.address.split('@')[1]}>`,
    headers: { 'Auto-Submitted': 'auto-generated' },
    text,
    html: htmlOf(text),
  };
}
