import { Lexer, type MarkedToken, type Token } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { Code } from './bits.tsx';

/** Longer text is shown as it is, since some takes the lexer too long. */
const MAX_PARSED_LENGTH = 100_000;

const parser = new DOMParser();
const withoutEntities = (text: string): string =>
  text.replace(/&#?\w{1,32};/g, (entity) => parser.parseFromString(`<p>${entity}`, 'text/html').body.textContent);

/** Every token becomes an element that is named here, or text. No markup of the writer's reaches the page. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const nodes = parsed(text);
  return <div className={nodes ? 'markdown' : 'plain-text'}>{nodes ?? text}</div>;
});

function parsed(text: string): ReactNode {
  try {
    return text.length > MAX_PARSED_LENGTH ? undefined : nodesOf(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Nested too deeply.
    return undefined;
  }
}

const all = (tag: string | typeof Fragment, nodes: ReactNode[]): ReactNode => createElement(tag, null, ...nodes);
const nodesOf = (tokens: Token[] = []): ReactNode => all(Fragment, (tokens as MarkedToken[]).map(nodeOf));

function nodeOf(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'paragraph':
      return <p>{nodesOf(token.tokens)}</p>;
    case 'heading':
      return createElement(`h${Math.min(6, token.depth + 1)}`, null, nodesOf(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, nodesOf(token.tokens));
    case 'list':
      return createElement(token.ordered ? 'ol' : 'ul', { start: token.start || undefined }, nodesOf(token.items));
    case 'list_item':
      return <li>{nodesOf(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table': {
      const row = (tag: string, cells: typeof token.header): ReactNode =>
        all(
          'tr',
          cells.map(({ align, tokens }) => createElement(tag, { style: { textAlign: align } }, nodesOf(tokens))),
        );
      return all('table', [
        all('thead', [row('th', token.header)]),
        all(
          'tbody',
          token.rows.map((cells) => row('td', cells)),
        ),
      ]);
    }
    case 'code':
      return <Code value={token.text} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'link':
      return <Outward href={token.href}>{nodesOf(token.tokens)}</Outward>;
    // Loading it would tell its host who reads this, and whatever the address holds.
    case 'image':
      return <Outward href={token.href}>{token.text || token.href}</Outward>;
    case 'text':
      return token.tokens ? nodesOf(token.tokens) : withoutEntities(token.text);
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <p className="plain-text">{token.raw}</p> : token.raw;
    default:
      return null;
  }
}

function Outward({ href, children }: { href: string; children: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
