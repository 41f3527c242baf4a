export interface Metadata {
  event_type: string;
  event_payload: Record<string, unknown>;
}

/** A stored message. Field names are Slack's, so that a test reads like the request that made it. */
export interface Message {
  channel: string;
  ts: string;
  /** Only on replies. */
  thread_ts?: string;
  /** The `markdown_text` or `text`, exactly as sent. */
  text: string;
  /** Which argument carried the content. Only the bot's own posts have one. */
  format?: 'markdown' | 'text' | 'blocks';
  subtype?: string;
  user?: string;
  bot_id?: string;
  client_msg_id?: string;
  username?: string;
  icon_emoji?: string;
  icon_url?: string;
  metadata?: Metadata;
  unfurl_links?: boolean;
  unfurl_media?: boolean;
  mrkdwn?: boolean;
  blocks?: unknown[];
  attachments?: unknown[];
  fileIds?: string[];
  streaming_state?: 'in_progress' | 'completed';
  /** A stream's tools, by id. */
  tasks?: Record<string, { title: string; status: string }>;
}

export interface Ephemeral extends Omit<Message, 'user'> {
  /** The one person who sees it. */
  user: string;
}

export function toMicroseconds(ts: string): number {
  return Math.round(Number(ts) * 1e6);
}

export function toTs(microseconds: number): string {
  return `${Math.floor(microseconds / 1e6)}.${String(microseconds % 1e6).padStart(6, '0')}`;
}
