const TOKEN_OR_ESCAPE = /<([^<>|]+)(?:\|([^<>]*))?>|&(?:amp|lt|gt);/g;
const ESCAPES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };
const MAX_REFERENCES = 50;

/**
 * Slack's markup as a person reads it. Tokens and escapes go in one pass, so that neither can forge the other.
 * The `@ID` and `#ID` tokens that only an API call can name are left in the text, and added to `references`.
 */
export function readMrkdwn(markup: string, references: Set<string>): string {
  return markup.replace(TOKEN_OR_ESCAPE, (whole, target: string | undefined, rawLabel: string | undefined) => {
    if (target === undefined) return ESCAPES[whole] ?? whole;
    const label = rawLabel && unescapeText(rawLabel);
    if (/^[@#]\w{1,40}$/.test(target)) {
      if (label) return target[0] + label;
      if (references.size < MAX_REFERENCES) references.add(target);
      return target;
    }
    if (target.startsWith('!')) return label || `@${target.slice(1).split('^')[0]}`;
    const url = unescapeText(target);
    if (!label) return url;
    return url.replace(/^(?:https?:\/\/|mailto:|tel:)/, '') === label || url === label ? label : `[${label}](${url})`;
  });
}

function unescapeText(text: string): string {
  return text.replace(/&(?:amp|lt|gt);/g, (found) => ESCAPES[found] ?? found);
}

export function escapeText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function withoutMention(markup: string, userId: string): string {
  return markup.replace(/( ?)<@(\w+)(?:\|[^<>]*)?>([:,]?)/g, (whole, _space, id: string, mark: string, at: number) => {
    if (id !== userId) return whole;
    return at === 0 ? '' : mark;
  });
}

export function mentionedUsers(markup: string): string[] {
  return Array.from(markup.matchAll(/<@(\w+)(?:\|[^<>]*)?>/g), (match) => match[1] ?? '');
}
