import { MAX_FILES_PER_RUN, type Said } from '@onedoor/contracts';
import type { Message, User } from './wire.ts';

export function appsMentionedIn({ annotations }: Message): User[] {
  return annotations.flatMap(({ userMention }) => (userMention?.user?.type === 'BOT' ? [userMention.user] : []));
}

/** Only position 0 is relied on, since the unit of the other positions is not documented. */
export function opensWithMention({ annotations }: Message): boolean {
  return annotations.some(({ userMention, startIndex }) => userMention && startIndex === 0);
}

/** The message as a person reads it. If it `calls` the app, that mention is left out. */
export function contentOf(message: Message, calls: boolean): Said {
  const quoted = message.quotedMessageMetadata?.quotedMessageSnapshot?.text?.replace(/^/gm, '> ');
  const files = message.attachment.slice(0, MAX_FILES_PER_RUN).map((file, index) => ({
    name: file.contentName,
    mediaType: file.contentType,
    id: `${message.name}/attachments/${index}`,
    // A Drive file has none.
    url: file.attachmentDataRef?.resourceName,
  }));
  return {
    text: [(calls ? withoutMention(message) : message.text).trim(), quoted].filter(Boolean).join('\n\n'),
    files: files.length > 0 ? files : undefined,
  };
}

/** `argumentText` is absent when the mention is all there is. */
function withoutMention(message: Message): string {
  if (message.argumentText !== undefined) return message.argumentText;
  const [app] = appsMentionedIn(message);
  if (!app) return message.text;
  return app.displayName ? message.text.replace(`@${app.displayName}`, '') : '';
}
