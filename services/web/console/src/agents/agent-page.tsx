import { Tabs } from '@base-ui/react/tabs';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { request } from '../api/client.ts';
import { LIVE_MS, useAction, useList, useResource } from '../api/hooks.ts';
import type { AgentView, NoteView } from '../api/types.ts';
import { amount, count } from '../format.ts';
import { SessionList } from '../pages/sessions-page.tsx';
import { Figure, Status, Time } from '../ui/bits.tsx';
import { OnOff } from '../ui/controls.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Empty, Listing, Page, Problem, Section, Unloaded } from '../ui/page.tsx';
import { DeployTab } from './deploy-tab.tsx';

export function AgentPage({ id, tab = 'overview' }: { id: string; tab?: string }): ReactNode {
  const [, navigate] = useLocation();
  const { data: agent, error } = useResource<AgentView>(`/agents/${id}`, LIVE_MS);
  const enable = useAction((enabled: boolean) => request('PATCH', `/agents/${id}`, { enabled }));
  if (!agent) return <Unloaded title="Agent" error={error} />;

  const tabs = {
    Overview: <Overview agent={agent} />,
    Deploy: <DeployTab agent={agent} />,
    Memory: (
      <Notes
        id={id}
        kind="memory"
        empty="Nothing is remembered yet"
        how="The agent saves what it learns as it works."
      />
    ),
    Playbooks: (
      <Notes
        id={id}
        kind="playbook"
        empty="No playbooks yet"
        how="Ask the agent to save a way of working as a playbook."
      />
    ),
  };
  const actions = (
    <>
      <Status state={agent.state} />
      <OnOff
        label="Enabled"
        on={agent.enabled}
        disabled={agent.state === 'retired' || agent.state === 'removed'}
        onChange={enable.mutate}
      />
      <Link className="button" href={`/?agent=${id}`}>
        Chat
      </Link>
    </>
  );
  return (
    <Page
      title={agent.name}
      about={`Owned by ${agent.owner}${agent.type ? `, of the type ${agent.type}` : ''}`}
      actions={actions}
    >
      <Problem error={error ?? enable.error} />
      {agent.state === 'disabled' && (
        <div className="notice row">
          <span className="spacer">
            It was switched off by hand, which differs from the file. It stays off across restarts.
          </span>
          <button type="button" className="button" onClick={() => enable.mutate(true)}>
            Revert
          </button>
        </div>
      )}
      <Tabs.Root value={tab} onValueChange={(next) => navigate(`/agents/${id}/${next}`, { replace: true })}>
        <Tabs.List className="tabs">
          {Object.keys(tabs).map((name) => (
            <Tabs.Tab key={name} value={name.toLowerCase()}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {Object.entries(tabs).map(([name, panel]) => (
          <Tabs.Panel key={name} className="panel" value={name.toLowerCase()}>
            {panel}
          </Tabs.Panel>
        ))}
      </Tabs.Root>
    </Page>
  );
}

function Overview({ agent: { id, usage_today: usage } }: { agent: AgentView }): ReactNode {
  return (
    <>
      <Section title="Usage today" about="Days are counted in UTC, as budgets are.">
        <div className="card figures">
          <Figure name="Tokens in" value={count(usage.input_tokens)} />
          <Figure name="Tokens out" value={count(usage.output_tokens)} />
          <Figure name="Spend" value={amount(usage.cost)} />
        </div>
      </Section>
      <Section title="Sessions">
        <SessionList agent={id} />
      </Section>
    </>
  );
}

function Notes({ id, kind, empty, how }: { id: string; kind: string; empty: string; how: string }): ReactNode {
  const list = useList<NoteView>(`/agents/${id}/notes?kind=${kind}`);
  return (
    <div className="stack">
      <Listing list={list} empty={<Empty title={empty}>{how}</Empty>}>
        {(notes) =>
          notes.map((note) => (
            <article key={note.id} className="card padded stack">
              <div className="heading">
                <strong>{note.name}</strong>
                <span className="row quiet">
                  {note.private && <Status state="only for you" />}
                  <Time at={note.saved_at} />
                </span>
              </div>
              <Markdown text={note.text} />
            </article>
          ))
        }
      </Listing>
    </div>
  );
}
