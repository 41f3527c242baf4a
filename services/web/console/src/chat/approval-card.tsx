import { type ReactNode, useState } from 'react';
import { request } from '../api/client.ts';
import { useAction, useYou } from '../api/hooks.ts';
import type { ApprovalView } from '../api/types.ts';
import { Code, Time } from '../ui/bits.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Problem } from '../ui/page.tsx';

export function ApprovalCard({ approval }: { approval: ApprovalView }): ReactNode {
  const { approval_id, agent, kind, name, input, approvers, expires_at } = approval;
  const you = useYou();
  const [words, setWords] = useState('');
  const decide = useAction((decision: 'approve' | 'deny') =>
    request('POST', `/approvals/${approval_id}/decision`, { decision, answer: words.trim() || undefined }),
  );
  const isQuestion = kind === 'question';
  const busy = decide.isPending || decide.isSuccess;

  return (
    <article className="card padded stack approval" aria-label={`Request from ${agent}`}>
      <div className="heading">
        <strong>
          {agent} {kind === 'tool' ? 'wants to run ' : isQuestion ? 'has a question' : 'proposes a plan'}
          {kind === 'tool' && <code>{name}</code>}
        </strong>
        <span className="quiet">
          Expires <Time at={expires_at} />
        </span>
      </div>
      {kind === 'tool' ? <Code value={input ?? {}} /> : <Markdown text={String(input)} />}
      <Problem error={decide.error} />
      {you.kind === 'operator' || approvers.includes(you.name) ? (
        <div className="row">
          <input
            className="spacer"
            aria-label={isQuestion ? 'Your answer' : 'Reason'}
            placeholder={isQuestion ? 'Your answer' : 'Reason, if you deny'}
            value={words}
            onChange={(event) => setWords(event.target.value)}
            onKeyDown={({ key }) => isQuestion && key === 'Enter' && words.trim() && decide.mutate('approve')}
          />
          <button type="button" className="button" disabled={busy} onClick={() => decide.mutate('deny')}>
            {isQuestion ? 'Decline' : 'Deny'}
          </button>
          <button
            type="button"
            className="button primary"
            disabled={busy || (isQuestion && !words.trim())}
            onClick={() => decide.mutate('approve')}
          >
            {isQuestion ? 'Answer' : 'Approve'}
          </button>
        </div>
      ) : (
        <p className="quiet">Waiting for {approvers.join(' or ')}.</p>
      )}
    </article>
  );
}
