import { type ReactNode, useEffect, useRef, useState } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Point } from '../api/types.ts';
import { Figure } from '../ui/bits.tsx';

const HEIGHT = 150;
// A canvas cannot follow the colour scheme, so these read well on both.
const AXIS = { stroke: '#80848f', font: '11px system-ui, sans-serif', ticks: { show: false } };
const GRID = { stroke: '#80848f26', width: 1 };

export interface Plot {
  name: string;
  /** The first gives the headline figure. */
  series: { colour: string; of(point: Point): number | null }[];
  bars?: true;
  whole?: true;
  describe(point: Point): string;
  format(value: number): string;
}

export function Chart({ plot, points, total }: { plot: Plot; points: Point[]; total: Point }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<uPlot>();
  const [pointedAt, setPointedAt] = useState<number | null>();

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const made = new uPlot(
      optionsOf(plot, element.clientWidth, setPointedAt),
      [[], ...plot.series.map(() => [])],
      element,
    );
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    setChart(made);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [plot]);
  useEffect(() => {
    chart?.setData([points.map(({ at }) => Date.parse(at) / 1000), ...plot.series.map(({ of }) => points.map(of))]);
  }, [chart, plot, points]);

  const point = points[pointedAt ?? -1];
  const when = point ? ` at ${clockOf(Date.parse(point.at) / 1000)}` : '';
  return (
    <div className="card chart">
      <Figure name={plot.name + when} value={plot.describe(point ?? total)} />
      <div ref={holder} role="img" aria-label={`${plot.name} over time`} />
    </div>
  );
}

const clockOf = (seconds: number): string =>
  new Date(seconds * 1000).toLocaleTimeString(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

function optionsOf(
  { series, bars, whole, format }: Plot,
  width: number,
  onPoint: (index?: number | null) => void,
): uPlot.Options {
  const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
  return {
    width,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx)] },
    scales: {
      x: { range: (_chart, min, max) => [min - (max - min) / 100, max + (max - min) / 100] },
      y: { range: (_chart, _min, max) => [0, max ? max * 1.1 : 1] },
    },
    axes: [
      { ...AXIS, size: 28, space: 70, grid: { show: false }, values: (_chart, ticks) => ticks.map(clockOf) },
      {
        ...AXIS,
        size: 60,
        grid: GRID,
        ...(whole && { incrs: wholeSteps }),
        values: (_chart, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...series.map(({ colour }) =>
        bars
          ? { fill: colour, width: 0, paths: uPlot.paths.bars?.({ size: [0.7] }), points: { show: false } }
          : { stroke: colour, width: 1.5, points: { show: true, size: 4, fill: colour } },
      ),
    ],
  };
}
