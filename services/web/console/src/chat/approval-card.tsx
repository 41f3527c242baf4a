import { spellOutUnseen } from '@onedoor/contracts/unseen';
import { type ReactNode, useState } from 'react';
import { request } from '../api/client.ts';
import { useAction, useYou } from '../api/hooks.ts';
import type { ApprovalView } from '../api/types.ts';
import { Code, Time } from '../ui/bits.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Problem } from '../ui/page.tsx';

const WISHES = {
  tool: 'wants to run ',
  question: 'has a question',
  plan: 'proposes a plan',
  reply: 'wants to post this',
};

export function ApprovalCard({ approval }: { approval: ApprovalView }): ReactNode {
  const { approval_id, agent, kind, name, input, approvers, expires_at } = approval;
  const you = useYou();
  const [words, setWords] = useState('');
  const [reply, setReply] = useState(String(input));
  // With an approval, the answer to a workflow's reply is what goes out in its place.
  const edited = kind === 'reply' && reply !== input ? reply : '';
  const answerFor = (decision: string): string => (decision === 'deny' || kind === 'question' ? words : edited);
  const decide = useAction((decision: 'approve' | 'deny') =>
    request('POST', `/approvals/${approval_id}/decision`, {
      decision,
      answer: answerFor(decision).trim() || undefined,
    }),
  );
  const isQuestion = kind === 'question';
  const busy = decide.isPending || decide.isSuccess;

  return (
    <article className="card padded stack approval" aria-label={`Request from ${agent}`}>
      <div className="heading">
        <strong>
          {kind === 'reply' ? name : agent} {WISHES[kind]}
          {kind === 'tool' && <code>{name}</code>}
        </strong>
        <span className="quiet">
          Expires <Time at={expires_at} />
        </span>
      </div>
      {kind === 'tool' && <Code value={spellOutUnseen(JSON.stringify(input ?? {}, null, 2))} />}
      {kind === 'reply' && (
        <textarea
          aria-label="The reply, which you may edit"
          rows={5}
          value={reply}
          onChange={({ target }) => setReply(target.value)}
        />
      )}
      {(kind === 'plan' || isQuestion) && <Markdown text={String(input)} />}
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
            disabled={busy || (isQuestion && !words.trim()) || (kind === 'reply' && !reply.trim())}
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
