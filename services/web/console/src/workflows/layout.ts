import type { Workflow } from '../api/types.ts';

export const BOX = { width: 164, height: 48, across: 180, down: 72 };

export interface Box {
  id: string;
  /** `line` is a place that an edge passes through, which keeps it clear of the other boxes. */
  role: 'step' | 'branch' | 'line' | 'end';
  title: string;
  kind?: string;
  layer: number;
  x: number;
}

export interface Layout {
  boxes: Box[];
  /** The boxes along each of the graph's edges, in their order. */
  lines: Box[][];
  width: number;
  height: number;
}

/** Top to bottom. A step only ever leads to a later one, so one pass finds each one's layer. */
export function layOut({ nodes, edges }: Workflow['graph']): Layout {
  const end: Box = { id: '', role: 'end', title: 'End', layer: 0, x: 0 };
  const steps = new Map(
    nodes.map(({ id, kind }): [string, Box] => [id, { id, role: 'step', title: id, kind, layer: 0, x: 0 }]),
  );
  const boxOf = (id: string | null): Box => steps.get(id ?? '') ?? end;
  for (const { from, to, label } of edges)
    boxOf(to).layer = Math.max(boxOf(to).layer, boxOf(from).layer + (label ? 2 : 1));

  const lines = edges.map(({ from, to, label }, index) => {
    const between = Array.from({ length: boxOf(to).layer - boxOf(from).layer - 1 }, (_, place): Box => {
      const role = label && place === 0 ? 'branch' : 'line';
      return { id: `${index} ${place}`, role, title: label ?? '', layer: boxOf(from).layer + 1 + place, x: 0 };
    });
    return [boxOf(from), ...between, boxOf(to)];
  });

  // Walking depth first keeps each branch on its own side.
  const walked = new Set<Box>([boxOf(nodes[0]?.id ?? null)]);
  const walk = (from: Box): void => {
    for (const line of lines.filter(([start]) => start === from)) {
      const last = line.at(-1) ?? end;
      const isNew = !walked.has(last);
      for (const box of line) walked.add(box);
      if (isNew) walk(last);
    }
  };
  walk(boxOf(nodes[0]?.id ?? null));
  const layers = [...Map.groupBy(walked, ({ layer }) => layer).values()];
  const width = Math.max(...layers.map(({ length }) => length)) * BOX.across;
  for (const layer of layers)
    for (const [place, box] of layer.entries()) box.x = width / 2 + (place - (layer.length - 1) / 2) * BOX.across;
  return { boxes: [...walked], lines, width, height: (end.layer + 1) * BOX.down };
}
