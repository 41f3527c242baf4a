import { scanBlocks } from './blocks.ts';
import { findCodeSpans } from './code-spans.ts';
import { replaceSpans, type Span } from './span.ts';

interface AngleLink extends Span {
  /** Asterisks that close an emphasis opened before the link, but were written inside its brackets. */
  strayCloser: string;
}

const MAY_HAVE_ANGLE_LINK = /<(?:https?|mailto):/i;
// After `](`, angle brackets are Markdown's own way to write a destination.
const ESCAPE_EMPHASIS_OR_LINK = /\\.|(\*+)|((?<!\]\()<(?:https?:\/\/|mailto:)[^\s<>|]+(?:\|[^<>\n]*)?>)/gi;

/** Turns `<url|label>` and `**<url**>`, which models pick up from Slack's own markup, into Markdown links. */
export function repairLinks(text: string): string {
  if (!MAY_HAVE_ANGLE_LINK.test(text)) return text;
  const paragraphs = scanBlocks(text).filter((block) => block.kind === 'prose');
  return replaceSpans(text, paragraphs, (paragraph) => replaceSpans(paragraph, findAngleLinks(paragraph), repairLink));
}

function findAngleLinks(paragraph: string): AngleLink[] {
  const masked = replaceSpans(paragraph, findCodeSpans(paragraph), (code) => '`'.repeat(code.length));
  const links: AngleLink[] = [];
  let openEmphasis = '';
  for (const { 1: asterisks, 2: link, index } of masked.matchAll(ESCAPE_EMPHASIS_OR_LINK)) {
    if (asterisks) {
      const canOpen = /\S/.test(masked.charAt(index + asterisks.length));
      if (asterisks === openEmphasis) openEmphasis = '';
      else if (canOpen && !openEmphasis) openEmphasis = asterisks;
    } else if (link) {
      const strayCloser = endsWithUnpaired(link, openEmphasis) ? openEmphasis : '';
      if (strayCloser) openEmphasis = '';
      const followsBang = masked[index - 1] === '!' && masked[index - 2] !== '\\';
      links.push({ start: followsBang ? index - 1 : index, end: index + link.length, strayCloser });
    }
  }
  return links;
}

function endsWithUnpaired(link: string, asterisks: string): boolean {
  return asterisks !== '' && link.endsWith(`${asterisks}>`) && link.split(asterisks).length % 2 === 0;
}

function repairLink(source: string, { strayCloser }: AngleLink): string {
  const bang = source.startsWith('!') ? '!' : '';
  const inside = source.slice(bang.length + 1, -1 - strayCloser.length);
  // In a table cell the bar is written with a backslash.
  const [url = '', label] = inside.split(/\\?\|(.*)/s);
  if (!label?.trim()) return `${bang}<${url}>${strayCloser}`;
  const destination = url.replaceAll('(', '%28').replaceAll(')', '%29');
  // An unescaped `!` before the bracket would make the link an image.
  return `${bang && '\\!'}[${escapeLabel(label)}](${destination})${strayCloser}`;
}

function escapeLabel(label: string): string {
  return label.replace(/\\.|`[^`]*`|[[\]\\]/g, (match) => (match.length === 1 ? `\\${match}` : match));
}
