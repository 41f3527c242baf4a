import { isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from 'yaml';
import type { Path } from './problems.ts';

export interface LineProblem {
  line: number;
  message: string;
}

export interface YamlSource {
  data: unknown;
  syntaxProblems: LineProblem[];
  /** The line of a key, or of the nearest key above it that exists. */
  lineOf(path: Path): number;
}

/** Text that YAML reads as something else unless it is quoted. */
const NEEDS_QUOTES = /(?<=[:[,-]\s*)(#[\w-]+)|(?<!["'][^"']*)(\S*\{\{.*?\}\}|\$\{[\w.]+\})/;

export function readYaml(saved: string): YamlSource {
  // The parser does not end a line at a lone CR, so a comment would swallow the whole file.
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  // The parser's own check of unique keys compares every pair, which is too slow for thousands of automations.
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'silent',
    uniqueKeys: false,
  });
  const lines = text.split('\n');
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const quoteHint = (line: number): string | undefined => {
    const found = NEEDS_QUOTES.exec((lines[line - 1] ?? '').slice(0, 500));
    return found ? `YAML does not read ${found[0]} as text. Put the value in quotes: "${found[0]}"` : undefined;
  };

  // Later errors mostly follow from the first.
  const syntaxProblems = document.errors.slice(0, 1).map(({ pos, code, message }): LineProblem => {
    const line = lineAt(pos[0]);
    if (code === 'TAB_AS_INDENT') return { line, message: 'It is indented with a tab. YAML needs spaces.' };
    if (lines[line - 1]?.includes('\u00a0')) return { line, message: 'It has a no-break space. Type a plain one.' };
    // An unquoted "#" swallows a closing bracket, which is missed on a later line.
    const hinted = [line, line - 1].find(quoteHint);
    return hinted ? { line: hinted, message: quoteHint(hinted) ?? '' } : { line, message: `${message}.` };
  });
  if (syntaxProblems.length === 0) {
    visit(document, {
      Map(_index, { items }) {
        const seen = new Set<unknown>();
        for (const key of items.map((pair) => pair.key).filter(isScalar)) {
          if (seen.has(key.value))
            syntaxProblems.push({ line: lineAt(key.range?.[0] ?? 0), message: 'Map keys must be unique.' });
          seen.add(key.value);
        }
      },
      Pair(_index, { key, value }) {
        const swallowed = isScalar(value) && value.value === null && /^\w/.test(value.comment ?? '');
        const line = lineAt((key as Node | null)?.range?.[0] ?? 0);
        const message = (isMap(key) || swallowed) && quoteHint(line);
        if (message) syntaxProblems.push({ line, message });
      },
      Alias(_index, alias) {
        const line = lineAt(alias.range?.[0] ?? 0);
        if (!alias.resolve(document))
          syntaxProblems.push({ line, message: 'A value that starts with "*" needs quotes.' });
      },
    });
  }

  return {
    data: syntaxProblems.length > 0 ? undefined : (document.toJS() ?? {}),
    syntaxProblems,
    lineOf(path) {
      let node: unknown = document.contents;
      let offset = 0;
      for (const step of path) {
        const pair = isMap(node)
          ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
          : undefined;
        node = isSeq(node) ? node.items[Number(step)] : pair?.value;
        const marker = pair?.key ?? node;
        if (isNode(marker)) offset = marker.range?.[0] ?? offset;
      }
      return lineAt(offset);
    },
  };
}
