import type { ContentPart, Message } from '@ag-ui/client';
import type { Attachment } from '@onedoor/agent';
import type { Job } from '../../../protocol.ts';
import { recentMessages } from '../../history.ts';
import { type RemoteFile, uuidOf } from '../remote.ts';

/** The history and the new message. Each keeps its id from turn to turn, so that a server with state can merge them. */
export function messagesOf({ run, history, text, attachments }: Job): Message[] {
  const past = history.flatMap((turn) =>
    recentMessages([turn])
      .filter(({ text }) => text.trim())
      .map(({ role, text }): Message => ({ id: uuidOf(run.sessionId, turn.turn, role), role, content: text })),
  );
  const content = attachments.length > 0 ? [{ type: 'text', text } as const, ...attachments.map(partOf)] : text;
  return [...past, { id: uuidOf(run.sessionId, run.turn, 'user'), role: 'user', content }];
}

function partOf({ name, mediaType, bytes }: Attachment): ContentPart {
  return {
    type: (['image', 'audio', 'video'] as const).find((kind) => mediaType.startsWith(`${kind}/`)) ?? 'document',
    source: { type: 'data', value: Buffer.from(bytes).toString('base64'), mimeType: mediaType },
    metadata: { filename: name },
  };
}

/** What follows the person's message. A snapshot may have given it, and all before it, the server's own ids. */
export function turnOf(messages: readonly Message[], sent: Message[]): Message[] {
  const ours = messages.findIndex(({ id }) => id === sent.at(-1)?.id);
  return messages.slice((ours >= 0 ? ours : messages.findLastIndex(({ role }) => role === 'user')) + 1);
}

/** The protocol carries a file from an agent only as the result of a tool. */
export function filesOf(messages: Message[]): RemoteFile[] {
  return messages
    .flatMap((message) => (message.role === 'tool' && Array.isArray(message.content) ? message.content : []))
    .flatMap((part) => {
      if (part.type === 'text' || part.source.type !== 'data') return [];
      const name = String(part.metadata?.filename ?? part.metadata?.name ?? part.type);
      return [{ name, mediaType: part.source.mimeType, data: Buffer.from(part.source.value, 'base64') }];
    });
}
