import { ChevronRight, FileText, Paperclip } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { request } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import type { TurnView } from '../api/types.ts';
import { Avatar, Code, Status, Time } from '../ui/bits.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Problem } from '../ui/page.tsx';
import { ApprovalCard } from './approval-card.tsx';

const SHOWN_AS_IMAGE = /\.(png|jpe?g|gif|webp)$/i;

export const Turn = memo(function Turn({
  turn,
  agentName,
  draft,
}: {
  turn: TurnView;
  agentName: string;
  draft?: string;
}): ReactNode {
  const { run_id, status, response, error } = turn;
  const retry = useAction(() => request('POST', `/runs/${run_id}/retry`));
  const text = status === 'running' ? draft : response;
  return (
    <div className="turn">
      <div className="message">
        <Avatar name={turn.author} />
        <div className="byline">
          <strong>{turn.author}</strong>
          <Time at={turn.asked_at} />
          {turn.mode === 'plan' && <Status state="plan" />}
        </div>
        <div className="plain-text">{turn.message}</div>
        <div className="row">
          {[...new Set(turn.attachments)].map((name) => (
            <span key={name} className="chip">
              <Paperclip /> <span className="clipped">{name}</span>
            </span>
          ))}
        </div>
      </div>
      <div className="message" aria-busy={status === 'running'}>
        <Avatar name={agentName} agent />
        <div className="byline">
          <strong>{agentName}</strong>
          {status !== 'completed' && <Status state={status} />}
          <Link href={`/why?link=${run_id}`}>Timeline</Link>
        </div>
        {turn.tool_calls.map((call, index) => (
          <ToolStep key={index} call={call} />
        ))}
        {text ? (
          <Markdown text={text} />
        ) : (
          status === 'running' && <div className="loading" role="status" aria-label="Working" />
        )}
        {turn.approvals.map((approval) => (
          <ApprovalCard key={approval.approval_id} approval={approval} />
        ))}
        <div className="row">
          {turn.artifacts.map((artifact) => (
            <Artifact key={artifact.url} {...artifact} />
          ))}
        </div>
        {error && <p className={status === 'failed' ? 'notice bad' : 'quiet'}>{error}</p>}
        <Problem error={retry.error} />
        {turn.retryable && !retry.isSuccess && (
          <div className="row">
            <button type="button" className="button" disabled={retry.isPending} onClick={() => retry.mutate()}>
              Retry
            </button>
          </div>
        )}
      </div>
    </div>
  );
});

function ToolStep({ call }: { call: TurnView['tool_calls'][number] }): ReactNode {
  return (
    <details className="step">
      <summary>
        <ChevronRight />
        <code className="clipped">{call.name}</code>
        <Status state={call.status} />
      </summary>
      <Code value={call.arguments ?? {}} />
      {call.result !== null && <Code value={call.result} />}
    </details>
  );
}

/** Only Onedoor's own artifacts are shown, from this origin. Anything else is a link. */
function Artifact({ name, url }: TurnView['artifacts'][number]): ReactNode {
  const own = /^https?:\/\/[^/]+(\/api\/v1\/artifacts\/\w+\/\w+\/[^/\\]+)$/.exec(url)?.[1];
  const isImage = own && SHOWN_AS_IMAGE.test(name);
  return (
    <a
      className={isImage ? 'picture' : 'chip'}
      href={own ?? (/^https?:/.test(url) ? url : undefined)}
      target="_blank"
      rel="noreferrer"
    >
      {isImage ? <img src={own} alt={name} /> : <FileText />}
      {!isImage && <span className="clipped">{name}</span>}
    </a>
  );
}
