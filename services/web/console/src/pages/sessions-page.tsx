import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../api/client.ts';
import { LIVE_MS, useList } from '../api/hooks.ts';
import type { SessionView } from '../api/types.ts';
import { nameOfPlace } from '../format.ts';
import { Status, Time } from '../ui/bits.tsx';
import { Empty, Listing, Page } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';

export function SessionsPage(): ReactNode {
  return (
    <Page title="Sessions" about="Conversations from every platform, the API and schedules.">
      <SessionList />
    </Page>
  );
}

export function SessionList({ agent }: { agent?: string }): ReactNode {
  const list = useList<SessionView>(withQuery('/sessions', { agent, limit: 50 }), LIVE_MS);
  return (
    <Listing list={list} empty={<Empty title="No sessions yet">The first message to an agent starts one.</Empty>}>
      {(sessions) => (
        <Table
          items={sessions}
          keyOf={(session) => session.session_id}
          columns={{
            Session: ({ session_id, title }) => (
              <Link className="name clipped" href={`/sessions/${session_id}`}>
                {title || 'Untitled'}
              </Link>
            ),
            ...(!agent && { Agent: (session: SessionView) => session.agent }),
            From: (session) => nameOfPlace(session.origin),
            'Asked by': (session) => session.asked_by,
            Status: ({ status }) => <Status state={status} />,
            Updated: (session) => <Time at={session.updated_at} />,
          }}
        />
      )}
    </Listing>
  );
}
