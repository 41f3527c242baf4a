import { readMrkdwn } from './mrkdwn.ts';

const MAX_DEPTH = 10;
const MARKS = { code: '`', strike: '~~', italic: '_', bold: '**' };

type Node = Record<string, unknown>;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const stringOf = (value: unknown): string => (typeof value === 'string' || typeof value === 'number' ? `${value}` : '');
const countOf = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);

export function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}

/** Blocks as Markdown. Slack keeps adding kinds, so one that is not known here gives whatever text it has. */
export function readBlocks(blocks: unknown, references: Set<string>): string {
  const read = (value: unknown, depth: number): string => {
    if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return stringOf(value);
    const node = value as Node;
    const each = (nodes: unknown): string[] => listOf(nodes).map((inner) => read(inner, depth + 1));
    const token = (mark: string, id: unknown): string => readMrkdwn(`<${mark}${stringOf(id)}>`, references);
    switch (node.type) {
      case 'rich_text':
        return each(node.elements)
          .map((piece) => piece.replace(/\n$/, ''))
          .join('\n');
      case 'rich_text_list': {
        const indent = '    '.repeat(Math.min(countOf(node.indent), MAX_DEPTH));
        const marker = (index: number): string =>
          node.style === 'ordered' ? `${countOf(node.offset) + index + 1}.` : '-';
        return each(node.elements)
          .map((item, index) => `${indent}${marker(index)} ${item}`)
          .join('\n');
      }
      case 'rich_text_quote':
        return quoted(each(node.elements).join(''));
      case 'rich_text_preformatted':
        return `\`\`\`\n${each(node.elements).join('')}\n\`\`\``;
      case 'table':
        return tableOf(listOf(node.rows).map(each));
      case 'section':
        return each([node.text, ...listOf(node.fields)])
          .filter(Boolean)
          .join('\n');
      case 'context':
        return each(node.elements).join(' ');
      case 'actions':
        return '';
      case 'mrkdwn':
      case 'plain_text':
        return readMrkdwn(stringOf(node.text), references);
      case 'text':
        return styled(stringOf(node.text), node.style);
      case 'link':
        return node.text && node.text !== node.url
          ? `[${stringOf(node.text)}](${stringOf(node.url)})`
          : stringOf(node.url);
      case 'user':
        return token('@', node.user_id);
      case 'channel':
        return token('#', node.channel_id);
      case 'broadcast':
      case 'usergroup':
        return `@${stringOf(node.range ?? node.usergroup_id)}`;
      case 'emoji':
        return `:${stringOf(node.name)}:`;
      default:
        return each(node.elements ?? [node.text ?? node.value ?? node.fallback ?? node.alt_text ?? node.url]).join('');
    }
  };
  return listOf(blocks)
    .map((block) => read(block, 0))
    .filter(Boolean)
    .join('\n');
}

function styled(text: string, style: unknown): string {
  const words = text.trim();
  if (!words || !style) return text;
  const marks = Object.entries(MARKS).filter(([name]) => (style as Node)[name]);
  return text.replace(words, () => marks.reduce((inner, [, mark]) => mark + inner + mark, words));
}

function tableOf(rows: string[][]): string {
  const cellOf = (cell: string): string => cell.replaceAll('|', '\\|').replaceAll('\n', ' ');
  const lines = rows.map((row) => `| ${row.map(cellOf).join(' | ')} |`);
  lines.splice(1, 0, `|${' --- |'.repeat(rows[0]?.length ?? 0)}`);
  return lines.join('\n');
}
