import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { request } from '../api/client.ts';
import { LIVE_MS, useAction, useList, useResource } from '../api/hooks.ts';
import type { DryRun, Execution, Workflow } from '../api/types.ts';
import { capitalised, exactTime, timeInWords } from '../format.ts';
import { Status } from '../ui/bits.tsx';
import { Field, withFields } from '../ui/controls.tsx';
import { EnableSwitch } from '../ui/enable-switch.tsx';
import { Empty, Listing, Page, Problem, Section, Unloaded } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';
import { Graph } from './graph.tsx';

function WorkflowSwitch({ of }: { of: Workflow }): ReactNode {
  if (of.state === 'removed') return <Status state={of.state} />;
  return <EnableSwitch path="/workflows" of={{ ...of, enabled: of.state === 'enabled' }} />;
}

export function WorkflowsPage(): ReactNode {
  const list = useList<Workflow>('/workflows', LIVE_MS);
  return (
    <Page title="Workflows" about="A trigger, then steps: agents, filters, routes, approvals and posts.">
      <Listing list={list} empty={<Empty title="No workflows yet">Add one under "workflows" in the config.</Empty>}>
        {(workflows) => (
          <Table
            items={workflows}
            keyOf={({ id }) => id}
            columns={{
              Workflow: ({ id }) => (
                <Link className="name clipped" href={`/workflows/${id}`}>
                  {id}
                </Link>
              ),
              Trigger: ({ trigger, next_fire }) => (next_fire ? timeInWords(next_fire) : capitalised(trigger)),
              Owner: ({ owner }) => owner,
              Open: ({ open_executions }) => `${open_executions} running`,
              Actions: (workflow) => <WorkflowSwitch of={workflow} />,
            }}
          />
        )}
      </Listing>
    </Page>
  );
}

export function WorkflowPage({ id }: { id: string }): ReactNode {
  const { data: workflow, error } = useResource<Workflow>(`/workflows/${id}`, LIVE_MS);
  const executions = useList<Execution>(`/executions?workflow=${id}&limit=20`, LIVE_MS);
  const run = useAction(() => request('POST', `/workflows/${id}/executions`));
  const trial = useAction(async ({ text, body }: Record<string, string>) =>
    request<DryRun>('POST', `/workflows/${id}/dry-run`, {
      text,
      mention: workflow?.graph.nodes[0]?.settings.mention,
      body: body && JSON.parse(body),
    }),
  );
  if (!workflow) return <Unloaded title="Workflow" error={error} />;

  const { trigger, owner, next_fire } = workflow;
  const next = next_fire ? ` Next: ${timeInWords(next_fire)}.` : '';
  const actions = (
    <>
      <WorkflowSwitch of={workflow} />
      {trigger === 'schedule' && workflow.state !== 'removed' && (
        <button type="button" className="button primary" disabled={run.isPending} onClick={() => run.mutate()}>
          Run now
        </button>
      )}
    </>
  );
  return (
    <Page title={workflow.id} about={`Owned by ${owner}.${next}`} actions={actions}>
      <Problem error={run.error} />
      <form className="row bottom" onSubmit={withFields(trial.mutate)}>
        {trigger === 'message' && <Field label="A sample message" name="text" required />}
        {trigger === 'webhook' && <Field label="A sample body, as JSON" name="body" defaultValue="{}" />}
        <button type="submit" className="button">
          Dry run
        </button>
      </form>
      <Problem error={trial.error} />
      {trial.data && (
        <p className="notice" role="status">
          {trial.data.reason ?? 'This is what would happen.'} No agent ran, and nothing was posted.
        </p>
      )}
      <Graph graph={workflow.graph} walk={trial.data?.trigger ? trial.data : undefined} />
      <Section title="Executions">
        <Listing list={executions} empty={<Empty title="It has not been triggered yet" />}>
          {(items) => (
            <Table
              items={items}
              keyOf={(execution) => execution.execution_id}
              columns={{
                Path: ({ execution_id, path }) => (
                  <Link className="name clipped" href={`/executions/${execution_id}`}>
                    {['trigger', ...path.map(({ step }) => step)].join(' → ')}
                  </Link>
                ),
                Started: ({ started_at }) => started_at && exactTime(started_at),
                Status: ({ status }) => <Status state={status} />,
              }}
            />
          )}
        </Listing>
      </Section>
    </Page>
  );
}

export function ExecutionPage({ id }: { id: string }): ReactNode {
  const { data: execution, error } = useResource<Execution>(`/executions/${id}`, LIVE_MS / 2);
  if (!execution) return <Unloaded title="Execution" error={error} />;
  const { workflow, started_at, status, graph } = execution;
  const about = (
    <>
      Of <Link href={`/workflows/${workflow}`}>{workflow}</Link>, begun {started_at && exactTime(started_at)}
    </>
  );
  return (
    <Page title="Execution" about={about} actions={<Status state={status} />}>
      {execution.error && <p className="notice bad">{execution.error}</p>}
      <Graph graph={graph} walk={execution} />
    </Page>
  );
}
