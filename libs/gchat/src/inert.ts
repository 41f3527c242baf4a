const WORD_JOINER = '\u2060';
const EVERYONE = /<(?:users\/all|chat-user\s[^<>]{0,100}users\/all[^<>]{0,100})>/gi;
const BRACKET = '(?:<|&lt;?|&#0*60;?|&#x0*3c;?)';
/** The start of either tag, or as much of it as comes before an entity that could spell the rest. */
const TAG = String.raw`users\\?/|chat\\?-|(?:u|us|use|user|users|c|ch|cha|chat)?&#|(?:users|chat)&\w+;`;
const MENTION_START = new RegExp(`${BRACKET}(?=${TAG})`, 'gi');

/** Google has no escape for a mention, in either syntax, so each is broken with an invisible character. In code too. */
export function withoutMentions(text: string): string {
  return text.replace(EVERYONE, `@${WORD_JOINER}all`).replace(MENTION_START, `$&${WORD_JOINER}`);
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_~[\]<>&]/g, '\\$&');
}

/** A card's text is a subset of HTML. */
export function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
