import { type Container, continueContainers, openContainers } from './containers.ts';
import type { Span } from './span.ts';

export interface Fence extends Span {
  kind: 'fence';
  body: Span;
  /** What a line must begin with to stay in the quotes and list items around the fence. */
  prefix: string;
  marker: string;
  info: string;
}

export type Block = Fence | (Span & { kind: 'prose' | 'indented-code' });

interface Line extends Span {
  text: string;
  nextStart: number;
}

const OPENING_FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING_FENCE = /^ {0,3}(`+|~+)$/;
// Inline syntax cannot run into a heading or from one table row to the next.
const HEADING_OR_ROW = /^ {0,3}(?:#{1,6} |\|)/;

/**
 * Finds code blocks and paragraphs in one pass. A full Markdown lexer gives no offsets into the source, and takes
 * quadratic time on some inputs. Only whitespace and container markers lie between the blocks.
 */
export function scanBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let containers: Container[] = [];
  let open: Block | undefined;
  for (const line of linesOf(text)) {
    const continued = continueContainers(line.text, containers);
    if (open?.kind === 'fence') {
      if (continued.containers.length === containers.length) {
        open.end = line.end;
        if (CLOSING_FENCE.exec(continued.content)?.[1]?.startsWith(open.marker)) open = undefined;
        else open.body.end = line.nextStart;
        continue;
      }
      open = undefined;
    }

    const entered = openContainers(continued);
    if (entered.content === '' || entered.containers.length > continued.containers.length) open = undefined;
    const block = entered.content === '' ? undefined : beginBlock(line, entered.content, entered.containers);
    if (open?.kind === 'prose' && block?.kind !== 'fence' && !HEADING_OR_ROW.test(entered.content)) {
      // A paragraph keeps its containers even when a later line of it leaves out their prefixes.
      open.end = line.end;
      continue;
    }
    containers = entered.containers;
    open = block;
    if (block) blocks.push(block);
  }
  return blocks;
}

function beginBlock({ start, end, nextStart }: Line, content: string, containers: Container[]): Block {
  const [opening, marker] = OPENING_FENCE.exec(content) ?? [];
  if (opening === undefined || marker === undefined) {
    return { kind: content.startsWith('    ') ? 'indented-code' : 'prose', start, end };
  }
  const prefix = containers.join('') + opening.slice(0, -marker.length);
  const body = { start: nextStart, end: nextStart };
  return { kind: 'fence', start, end, body, prefix, marker, info: content.slice(opening.length) };
}

function* linesOf(text: string): Generator<Line> {
  for (let start = 0; start < text.length; ) {
    const nextStart = text.indexOf('\n', start) + 1 || text.length;
    const trimmed = text.slice(start, nextStart).trimEnd();
    const expanded = trimmed.replace(/^\t+/, (tabs) => '    '.repeat(tabs.length));
    yield { text: expanded, start, end: start + trimmed.length, nextStart };
    start = nextStart;
  }
}
