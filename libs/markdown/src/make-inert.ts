import { scanBlocks } from './blocks.ts';
import { replaceSpans } from './span.ts';

// Invisible, and a line never wraps at it, but no platform reads a mention across it.
const WORD_JOINER = '\u2060';
const ENTITY_NAMES: Record<string, string> = { '<': 'lt', '!': 'excl', '@': 'commat', '/': 'sol' };

/** A pattern for every way to write `word` in Markdown: each character as itself, escaped, or as an entity. */
function anySpelling(word: string): string {
  return Array.from(word, (character) => {
    const codes = [character, character.toUpperCase()].map((cased) => cased.charCodeAt(0));
    const numeric = `&#0*(?:${codes.join('|')});|&#x0*(?:${codes.map((code) => code.toString(16)).join('|')});`;
    const name = ENTITY_NAMES[character];
    return name ? `(?:\\\\?${character}|&${name};|${numeric})` : `(?:${character}|${numeric})`;
  }).join('');
}

function anyOf(words: string[], spell: (word: string) => string): string {
  return `(?:${words.map(spell).join('|')})(?![a-z0-9])`;
}

const TOKENS = ['!channel', '!here', '!everyone', '!group', '!subteam', 'users/all'];
const WORDS = ['channel', 'here', 'everyone'];

const MAY_BROADCAST = /[<@]|&(?:#|lt;|commat;)/i;
const WHOLE_TOKEN = /<(?:!|users\/(?=all))(channel|here|everyone|group|subteam|all)(?:\^\w+)?(?:\|@?([^<>`\n]*))?>/gi;
const LITERAL_TOKEN_START = new RegExp(`<(?=${anyOf(TOKENS, String)})`, 'gi');
const TOKEN_START = new RegExp(`${anySpelling('<')}(?=${anyOf(TOKENS, anySpelling)})`, 'gi');
// A joiner would break `https://example.com/@channel` and `ana@here.com`, so those are matched first, and kept.
const ADDRESS = String.raw`https?://[\w./%~:?=#+@-]+|(?<=[a-z0-9])@[a-z]+\.[a-z]{2}`;
const ADDRESS_OR_AT_SIGN = new RegExp(`(${ADDRESS})|${anySpelling('@')}(?=${anyOf(WORDS, anySpelling)})`, 'gi');

/**
 * Keeps the text from notifying a whole room or group, while it reads the same. Mentions of one person stay live.
 * Inline and indented code count as prose: platforms disagree on where they end, and a split can expose them.
 */
export function makeInert(text: string): string {
  if (!MAY_BROADCAST.test(text)) return text;
  return replaceSpans(text, scanBlocks(text), (source, block) =>
    block.kind === 'fence' ? inertCode(source) : inertProse(source),
  );
}

/** Slack may honour a token even in a code block. Nothing is unescaped there, so only the literal one matters. */
function inertCode(code: string): string {
  return code.replace(LITERAL_TOKEN_START, `$&${WORD_JOINER}`);
}

/** Only the first step removes characters, so whatever it brings together is still caught by the other two. */
function inertProse(prose: string): string {
  return prose
    .replace(WHOLE_TOKEN, (_token, name: string, label?: string) => `@${WORD_JOINER}${label || name}`)
    .replace(TOKEN_START, `$&${WORD_JOINER}`)
    .replace(ADDRESS_OR_AT_SIGN, (atSign, address?: string) => address ?? atSign + WORD_JOINER);
}
