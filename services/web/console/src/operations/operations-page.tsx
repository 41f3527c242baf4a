import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { request } from '../api/client.ts';
import { LIVE_MS, useAction, useList, useResource } from '../api/hooks.ts';
import type { Activity, DeadLetter, ServiceView } from '../api/types.ts';
import { amount, count, duration } from '../format.ts';
import { Status, Time } from '../ui/bits.tsx';
import { Choice, Confirm } from '../ui/controls.tsx';
import { Empty, Listing, Page, Problem, Section } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';
import { Chart, type Plot } from './chart.tsx';

const PLOTS: Plot[] = [
  {
    ...{ name: 'Turns', bars: true, whole: true, format: count },
    series: [{ colour: '#6c6ee6', of: (point) => point.completed + point.failed }],
    describe: (point) => count(point.completed + point.failed),
  },
  {
    ...{ name: 'Latency, median and 95th percentile', whole: true, format: duration },
    series: [
      { colour: '#6c6ee6', of: (point) => point.median_ms },
      { colour: '#d08a1d', of: (point) => point.p95_ms },
    ],
    describe: ({ median_ms, p95_ms }) => (median_ms && p95_ms ? `${duration(median_ms)} · ${duration(p95_ms)}` : '–'),
  },
  {
    ...{ name: 'Failures', bars: true, whole: true, format: count },
    series: [{ colour: '#e0565b', of: (point) => point.failed }],
    describe: (point) => count(point.failed),
  },
  {
    ...{ name: 'Spend', bars: true, format: amount },
    series: [{ colour: '#2f9e6e', of: (point) => point.cost }],
    describe: (point) => `${amount(point.cost)} · ${count(point.tokens)} tokens`,
  },
];

export default function OperationsPage(): ReactNode {
  const [hours, setHours] = useState<'1' | '6' | '24'>('1');
  const { data, error } = useResource<Activity>(`/activity?hours=${hours}`, LIVE_MS);
  const span = (
    <Choice
      label="Time span"
      options={{ 1: '1 hour', 6: '6 hours', 24: '24 hours' }}
      value={hours}
      onChange={setHours}
    />
  );
  return (
    <Page title="Operations" actions={span}>
      <Problem error={error} />
      <div className="charts">{data && PLOTS.map((plot) => <Chart key={plot.name} plot={plot} {...data} />)}</div>
      <DeadLetters />
      <Services />
    </Page>
  );
}

function Services(): ReactNode {
  const list = useList<ServiceView>('/services', LIVE_MS);
  return (
    <Section title="Services">
      <Listing list={list} empty={null}>
        {(replicas) => (
          <Table
            items={replicas}
            keyOf={({ service, process }) => `${service} ${process}`}
            columns={{
              Service: ({ service, state }) => (
                <>
                  <strong>{service}</strong> <span className="quiet">{state.split(': ').slice(1).join(': ')}</span>
                </>
              ),
              Process: ({ process }) => process,
              Lag: ({ lag_ms }) => lag_ms !== null && (lag_ms === 0 ? 'No lag' : `${duration(lag_ms)} behind`),
              State: ({ state }) => <Status state={state.split(': ')[0] ?? ''} />,
            }}
          />
        )}
      </Listing>
    </Section>
  );
}

function DeadLetters(): ReactNode {
  const list = useList<DeadLetter>('/dead-letters?limit=20', LIVE_MS);
  const settle = useAction((path: string) => request('POST', `/dead-letters/${path}`));
  return (
    <Section title="Dead letters">
      <Problem error={settle.error} />
      <Listing
        list={list}
        empty={<Empty title="No dead letters">A reply that a platform refuses for good waits here.</Empty>}
      >
        {(letters) => (
          <Table
            items={letters}
            keyOf={({ id }) => id}
            columns={{
              Cause: ({ cause, text }) => (
                <>
                  {cause}
                  <div className="quiet clipped">{text}</div>
                </>
              ),
              To: ({ to, run_id }) => (run_id ? <Link href={`/why?link=${run_id}`}>{to}</Link> : to),
              Since: (letter) => <Time at={letter.requested_at} />,
              Actions: ({ id }) => (
                <div className="row unbroken">
                  <button type="button" className="button" onClick={() => settle.mutate(`${id}/retry`)}>
                    Retry
                  </button>
                  <Confirm verb="Discard" what="this reply" onConfirm={() => settle.mutate(`${id}/discard`)}>
                    It is never sent. Its session still shows it.
                  </Confirm>
                </div>
              ),
            }}
          />
        )}
      </Listing>
    </Section>
  );
}
