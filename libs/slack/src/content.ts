import type { Author, Card, Post } from '@onedoor/contracts';
import { escapeText } from './mrkdwn.ts';

const METADATA_TYPE = 'onedoor_delivery';
const SECTION = /.{1,1500}/gsu;
const NOTIFICATION = /^.{0,200}/su;

/** The arguments that say what a message holds, for a post and an edit alike. */
export function contentOf({ format, text, card }: Post): Record<string, unknown> {
  if (!card) return format === 'markdown' ? { markdown_text: text } : { text: escapeText(text), mrkdwn: false };
  const body =
    format === 'markdown'
      ? [{ type: 'markdown', text }]
      : (text.match(SECTION) ?? []).map((piece) => ({ type: 'section', text: plain(piece) }));
  return { text: escapeText(NOTIFICATION.exec(text)?.[0] ?? ''), blocks: [...body, footOf(card)] };
}

export function authorOf(author: Author | undefined): Record<string, unknown> {
  return { username: author?.name, [author?.icon?.startsWith(':') ? 'icon_emoji' : 'icon_url']: author?.icon };
}

export function metadataOf(id: string, type: string = METADATA_TYPE): string {
  return JSON.stringify({ event_type: type, event_payload: { id } });
}

function footOf({ approvalId, outcome }: Card): object {
  if (outcome !== undefined) return { type: 'context', elements: [plain(outcome)] };
  const button = { type: 'button', value: approvalId };
  return {
    type: 'actions',
    elements: [
      { ...button, action_id: 'onedoor.approve', text: plain('Approve'), style: 'primary' },
      { ...button, action_id: 'onedoor.deny', text: plain('Deny'), style: 'danger' },
    ],
  };
}

function plain(text: string): object {
  return { type: 'plain_text', text, emoji: false };
}
