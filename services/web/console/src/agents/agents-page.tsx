import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useList } from '../api/hooks.ts';
import type { AgentView } from '../api/types.ts';
import { count } from '../format.ts';
import { Avatar, Status } from '../ui/bits.tsx';
import { Empty, Listing, Page } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';

export function AgentsPage(): ReactNode {
  const list = useList<AgentView>('/agents?limit=50');
  return (
    <Page title="Agents" about="The co-workers that you own or operate.">
      <Listing
        list={list}
        empty={<Empty title="You have no agents">An agent is yours when the config names you as its owner.</Empty>}
      >
        {(agents) => (
          <Table
            items={agents}
            keyOf={({ id }) => id}
            columns={{
              Agent: ({ id, name }) => (
                <Link className="name with-avatar" href={`/agents/${id}`}>
                  <Avatar name={name} agent />
                  <span className="clipped">{name}</span>
                </Link>
              ),
              Handle: ({ id }) => <code>{id}</code>,
              Owner: ({ owner }) => owner,
              Today: ({ usage_today: usage }) => `${count(usage.input_tokens + usage.output_tokens)} tokens`,
              State: ({ state }) => <Status state={state} />,
            }}
          />
        )}
      </Listing>
    </Page>
  );
}
