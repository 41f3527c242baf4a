import { Marked, type Tokens } from 'marked';

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function anchor(href: string, labelHtml: string): string {
  return SAFE_LINK.test(href) ? `<a href="${escapeHtml(href)}">${labelHtml}</a>` : labelHtml;
}

// With no tokens for HTML, it stays text. An image becomes a link, so that opening a mail loads nothing.
const markdown = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }: Tokens.Link) {
      return anchor(href, this.parser.parseInline(tokens));
    },
    image: ({ href, text }) => anchor(href, escapeHtml(text || href)),
  },
});

export function htmlOf(text: string): string {
  const body = markdown.parse(text, { async: false });
  return `<!doctype html>\n<html><body style="font-family: sans-serif; line-height: 1.5">\n${body}</body></html>\n`;
}
