import { unescape as decodeName } from 'node:querystring';
import type { Author, Card, Post, PostLimits } from '@onedoor/contracts';
import type { Chat } from './google.ts';
import { escapeHtml, escapeMarkdown, withoutMentions } from './inert.ts';

type Widget = Chat.Schema$GoogleAppsCardV1Widget;

/** A whole message may be 32,000 bytes. The rest is for the agent's name, the cards and news of tools. */
const TEXT_LIMIT = { limit: 24_000, measure: (text: string) => bytesOf(withoutMentions(text)) };
const MAX_FILE_CARD_BYTES = 5000;
const ARTIFACT_LINK = /https?:\/\/[^\s()<>]{1,300}?\/api\/v1\/artifacts\/\w+\/[\w-]+\/([^\s/?()]+)\?token=\d+\.[\w-]+/g;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;

export const GCHAT_POST_LIMITS: PostLimits = { markdown: TEXT_LIMIT, plain: TEXT_LIMIT };

export interface Addresses {
  /** The base of the links that Onedoor hands out. */
  url: string;
  /** Where an add-on's clicks go. A classic app takes any name. */
  clicks: string;
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** What a message holds, for a post and an edit alike. */
export function bodyOf({ format, text, author, card }: Post, { url, clicks }: Addresses): Chat.Schema$Message {
  const isMarkdown = format === 'markdown';
  const widgets = card ? [footOf(card, clicks)] : isMarkdown ? filesIn(text, url) : [];
  return {
    text: withoutMentions(bylineOf(author, isMarkdown) + text),
    // Unset, it would be whatever the Cloud console says.
    markupSyntax: isMarkdown ? 'MARKUP_SYNTAX_MARKDOWN' : 'MARKUP_SYNTAX_CHAT',
    cardsV2: widgets.length > 0 ? [{ cardId: 'onedoor', card: { sections: [{ widgets }] } }] : undefined,
  };
}

/** An app posts under its own name only, so the agent's opens the text. */
function bylineOf(author: Author | undefined, isMarkdown: boolean): string {
  const name = author?.name.replace(/\s+/g, ' ').trim();
  if (!name) return '';
  return isMarkdown ? `**${escapeMarkdown(name)}**\n\n` : `${name.replaceAll('<', '‹')}:\n`;
}

function footOf({ approvalId, outcome }: Card, clicks: string): Widget {
  if (outcome !== undefined) return { textParagraph: { text: escapeHtml(outcome) } };
  const button = (text: string, action: string): Chat.Schema$GoogleAppsCardV1Button => {
    const parameters = Object.entries({ action, approvalId }).map(([key, value]) => ({ key, value }));
    return { text, onClick: { action: { function: clicks, parameters } } };
  };
  return { buttonList: { buttons: [button('Approve', 'approve'), button('Deny', 'deny')] } };
}

/** An app cannot upload. Only our own links count, so that a model cannot have Google fetch an address of its choice. */
function filesIn(text: string, base: string): Widget[] {
  if (!text.includes('/api/v1/artifacts/')) return [];
  const ours = `${base.replace(/\/$/, '')}/api/v1/artifacts/`;
  const links = new Map([...text.matchAll(ARTIFACT_LINK)].map(([url, name = '']) => [url, decodeName(name)]));
  const widgets: Widget[] = [];
  for (const [url, name] of links) {
    if (!url.startsWith(ours)) continue;
    const onClick = { openLink: { url } };
    const widget = IMAGE_NAME.test(name)
      ? { image: { imageUrl: url, altText: name, onClick } }
      : { buttonList: { buttons: [{ text: name, onClick }] } };
    if (bytesOf([...widgets, widget]) > MAX_FILE_CARD_BYTES) break;
    widgets.push(widget);
  }
  return widgets;
}
