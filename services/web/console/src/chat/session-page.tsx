import { type ReactNode, useRef } from 'react';
import { useLocation } from 'wouter';
import { request } from '../api/client.ts';
import { useAction, useList, useResource } from '../api/hooks.ts';
import type { CoworkerView, SessionView } from '../api/types.ts';
import { nameOfPlace } from '../format.ts';
import { Status } from '../ui/bits.tsx';
import { Problem, Unloaded, useTitle } from '../ui/page.tsx';
import { Composer } from './composer.tsx';
import { Turn } from './turn.tsx';
import { useTurns } from './use-turns.ts';

const OPEN = ['queued', 'running', 'input-required'];

export function SessionPage({ id }: { id: string }): ReactNode {
  const { data: session, error } = useResource<SessionView>(`/sessions/${id}`);
  const coworker = useList<CoworkerView>('/coworkers').items?.find((one) => one.id === session?.agent);
  const { turns, draft, offline, loadEarlier } = useTurns(id, session !== undefined);
  const open = turns.filter(({ status }) => OPEN.includes(status));
  const [, navigate] = useLocation();
  const scroller = useRef<HTMLDivElement>(null);
  const earlier = useAction(loadEarlier);
  const stop = useAction(async () => {
    // From the back, so that none is started only to be cancelled.
    for (const { run_id } of open.toReversed()) await request('POST', `/runs/${run_id}/cancel`);
  });
  useTitle(session?.title || 'Session');

  if (!session) return <Unloaded title="Session" error={error} />;
  const agent = coworker ?? { id: session.agent, name: session.agent, plans: false };
  const onStop = open.length > 0 ? () => stop.mutate() : undefined;
  return (
    <div className="chat">
      <div className="chat-heading">
        <h1 className="clipped">{session.title || 'Session'}</h1>
        {offline && <Status state="reconnecting" tone="waiting" />}
        <span className="quiet clipped">
          {agent.name} · {nameOfPlace(session.origin)}
        </span>
      </div>
      {/* Laid out from the bottom, which keeps the newest text in view with no script. */}
      <div className="scroller" ref={scroller}>
        <div className="column" role="log" aria-label="Conversation">
          {(turns[0]?.turn ?? 1) > 1 && (
            <button type="button" className="button more" disabled={earlier.isPending} onClick={() => earlier.mutate()}>
              Show earlier turns
            </button>
          )}
          {turns.map((turn) => (
            <Turn
              key={turn.run_id}
              turn={turn}
              agentName={agent.name}
              draft={draft?.runId === turn.run_id ? draft.text : undefined}
            />
          ))}
        </div>
      </div>
      <div className="column stack">
        <Problem error={stop.error ?? earlier.error} />
        {session.conversation_key ? (
          <Composer
            agent={agent}
            conversationKey={session.conversation_key}
            onStop={onStop}
            onSent={(sentTo) => (sentTo === id ? scroller.current?.scrollTo(0, 0) : navigate(`/sessions/${sentTo}`))}
          />
        ) : (
          <div className="notice row">
            <span className="spacer">
              {session.asked_by} began this session, through {nameOfPlace(session.origin)}. It continues there.
            </span>
            {onStop && (
              <button type="button" className="button" onClick={onStop}>
                Stop
              </button>
            )}
          </div>
        )}
      </div>
    </div>
  );
}
