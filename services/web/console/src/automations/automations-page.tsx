import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { request, withQuery } from '../api/client.ts';
import { LIVE_MS, useAction, useList } from '../api/hooks.ts';
import type { AutomationView, WatchView } from '../api/types.ts';
import { timeInWords } from '../format.ts';
import { Status, Time } from '../ui/bits.tsx';
import { Confirm } from '../ui/controls.tsx';
import { EnableSwitch } from '../ui/enable-switch.tsx';
import { Empty, Listing, Page, Problem, Section } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';
import { AutomationForm } from './automation-form.tsx';
import { scheduleOf } from './words.ts';

export function AutomationsPage(): ReactNode {
  return (
    <Page title="Automations" about="Work that agents do on a schedule." actions={<NewAutomation />}>
      <AutomationList empty={<Empty title="No automations yet">Create one here, or ask an agent in a chat.</Empty>} />
      <Watches />
    </Page>
  );
}

export function NewAutomation({ agent }: { agent?: string }): ReactNode {
  return <AutomationForm verb="New automation" from={{ agent }} />;
}

export function AutomationList({ agent, empty }: { agent?: string; empty: ReactNode }): ReactNode {
  const list = useList<AutomationView>(withQuery('/automations', { agent, limit: 50 }), LIVE_MS);
  return (
    <Listing list={list} empty={empty}>
      {(automations) => (
        <Table
          items={automations}
          keyOf={({ id }) => id}
          columns={{
            Automation: (automation) => (
              <>
                <Link className="name clipped" href={`/automations/${encodeURIComponent(automation.id)}`}>
                  {automation.id}
                </Link>
                <span className="quiet clipped">{scheduleOf(automation)}</span>
              </>
            ),
            ...(!agent && { Agent: (automation: AutomationView) => automation.agent }),
            Next: ({ state, next_fires: [next] }) =>
              state === 'enabled' && next ? timeInWords(next) : <Status state={state} />,
            Actions: (automation) => <EnableSwitch path="/automations" of={automation} />,
          }}
        />
      )}
    </Listing>
  );
}

function Watches(): ReactNode {
  const list = useList<WatchView>('/watches', LIVE_MS);
  const cancel = useAction((id: string) => request('DELETE', `/watches/${id}`));
  return (
    <Section title="Watches" about="Conditions that an agent checks in the background.">
      <Problem error={cancel.error} />
      <Listing
        list={list}
        empty={<Empty title="Nothing is being watched">Say to an agent: "Tell me when the release is out."</Empty>}
      >
        {(watches) => (
          <Table
            items={watches}
            keyOf={({ id }) => id}
            columns={{
              Condition: ({ condition }) => condition,
              Agent: ({ agent }) => agent,
              For: ({ person }) => person,
              Checks: ({ every, checks }) => `Every ${every}, ${checks} so far`,
              Expires: (watch) => <Time at={watch.expires_at} />,
              Actions: ({ id }) => (
                <Confirm verb="Stop" what="this watch" onConfirm={() => cancel.mutate(id)}>
                  The agent checks no more.
                </Confirm>
              ),
            }}
          />
        )}
      </Listing>
    </Section>
  );
}
