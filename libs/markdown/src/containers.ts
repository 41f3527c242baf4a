/** A block quote or a list item, as the prefix that a further line needs to stay in it: `> ` or spaces. */
export type Container = string;

export interface Entered {
  containers: Container[];
  /** The line without the containers' prefixes. */
  content: string;
}

const QUOTE: Container = '> ';
const QUOTE_MARKER = /^ {0,3}> ?/;
const LIST_MARKER = /^ {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| )/;
// Every line is checked against every open container, so unbounded nesting would be quadratic.
const MAX_DEPTH = 16;

/** The open containers that this line stays in. */
export function continueContainers(line: string, open: Container[]): Entered {
  let content = line;
  let depth = 0;
  for (const container of open) {
    const prefix = container === QUOTE ? QUOTE_MARKER.exec(content)?.[0] : container;
    if (prefix === undefined || !(content === '' || content.startsWith(prefix))) break;
    content = content.slice(prefix.length);
    depth++;
  }
  return { containers: open.slice(0, depth), content };
}

/** Adds the containers that this line opens. */
export function openContainers({ containers, content }: Entered): Entered {
  if (containers.length === MAX_DEPTH) return { containers, content };
  const quote = QUOTE_MARKER.exec(content)?.[0];
  const marker = quote ?? LIST_MARKER.exec(content)?.[0];
  if (marker === undefined) return { containers, content };
  const opened = quote === undefined ? ' '.repeat(marker.length) : QUOTE;
  return openContainers({ containers: [...containers, opened], content: content.slice(marker.length) });
}
