import type { ReactNode } from 'react';
import { LIVE_MS, useList } from '../api/hooks.ts';
import type { ApprovalView } from '../api/types.ts';
import { ApprovalCard } from '../chat/approval-card.tsx';
import { Empty, Listing, Page } from '../ui/page.tsx';

export function ApprovalsPage(): ReactNode {
  const list = useList<ApprovalView>('/approvals', LIVE_MS);
  return (
    <Page title="Approvals" about="Actions, plans and questions that wait for you. What you see is exactly what runs.">
      <div className="stack">
        <Listing
          list={list}
          empty={<Empty title="Nothing waits for you">A request appears here when an agent needs your decision.</Empty>}
        >
          {(approvals) => approvals.map((approval) => <ApprovalCard key={approval.approval_id} approval={approval} />)}
        </Listing>
      </div>
    </Page>
  );
}
