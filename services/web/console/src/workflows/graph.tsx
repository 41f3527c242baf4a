import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { DryRun, Workflow } from '../api/types.ts';
import { Code } from '../ui/bits.tsx';
import { BOX, type Box, layOut } from './layout.ts';

type Walk = Pick<DryRun, 'trigger' | 'path'> & { status: string };

const yOf = ({ layer }: Box): number => (layer + 0.5) * BOX.down;
const curveThrough = (line: Box[]): string =>
  line
    .map((box, index) => {
      const [before, bend] = [line[index - 1], yOf(box) - BOX.down / 2];
      return before ? `C${before.x} ${bend} ${box.x} ${bend} ${box.x} ${yOf(box)}` : `M${box.x} ${yOf(box)}`;
    })
    .join('');

/** A workflow, beside its settings; or, given a walk through it, with that path marked, beside its values. */
export function Graph({ graph, walk }: { graph: Workflow['graph']; walk?: Walk }): ReactNode {
  const { boxes, lines, width, height } = layOut(graph);
  const visited = walk?.trigger
    ? ['trigger', ...walk.path.map(({ step }) => step), ...(walk.status === 'completed' ? [''] : [])]
    : [];
  const taken = lines.filter((line) =>
    visited.some((id, index) => id === line[0]?.id && visited[index + 1] === line.at(-1)?.id),
  );
  const toneOf = (box: Box): string => {
    if (!walk) return '';
    if (box.id !== visited.at(-1) || box.role === 'end') return taken.flat().includes(box) ? 'good' : 'skipped';
    return walk.status === 'running' ? 'waiting' : 'bad';
  };
  const about = walk ? `The path taken: ${visited.filter(Boolean).join(', ')}` : 'The steps, as a graph';

  return (
    <div className="workflow">
      <div className="card graph">
        <svg viewBox={`0 0 ${width} ${height}`} width={width} role="img" aria-label={about}>
          {[...lines.filter((line) => !taken.includes(line)), ...taken].map((line) => (
            <path key={lines.indexOf(line)} className={taken.includes(line) ? 'good' : ''} d={curveThrough(line)} />
          ))}
          {boxes
            .filter(({ role }) => role !== 'line')
            .map((box) => (
              <foreignObject
                key={box.id}
                x={box.x - BOX.width / 2}
                y={yOf(box) - BOX.height / 2}
                width={BOX.width}
                height={BOX.height}
              >
                <div className={`box is-${box.role} ${toneOf(box)}`} title={box.title}>
                  <span className="clipped">{box.title}</span>
                  <small className="quiet">{box.kind}</small>
                </div>
              </foreignObject>
            ))}
        </svg>
      </div>
      <div className="card">
        {!walk &&
          graph.nodes.map(({ id, kind, settings }) => (
            <Values key={id} step={id} kind={kind} values={{ '': settings }} />
          ))}
        {walk?.trigger && <Values step="trigger" kind={graph.nodes[0]?.kind} values={{ Output: walk.trigger }} />}
        {walk?.path.map(({ step, kind, input, output, run_id }) => (
          <Values key={step} step={step} kind={kind} runId={run_id} values={{ Input: input, Output: output }} />
        ))}
      </div>
    </div>
  );
}

interface ValuesProps {
  step: string;
  kind: string | undefined;
  runId?: string | null;
  values: Record<string, object | null>;
}

function Values({ step, kind, runId, values }: ValuesProps): ReactNode {
  return (
    <div className="setting stack values">
      <div className="row">
        <strong>{step}</strong> <span className="spacer quiet">{kind}</span>
        {runId && <Link href={`/why?link=${runId}`}>Timeline</Link>}
      </div>
      {Object.entries(values)
        .filter(([, value]) => Object.keys(value ?? {}).length > 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            {name && <small className="quiet">{name}</small>}
            <Code value={value} />
          </Fragment>
        ))}
    </div>
  );
}
