import { useEffect, useState } from 'react';
import { API, queryClient, request, withQuery } from '../api/client.ts';
import type { TurnView } from '../api/types.ts';

const REOPEN_MS = 2000;
const EARLIER_TURNS = 30;

export interface Turns {
  turns: TurnView[];
  draft: { runId: string; text: string } | undefined;
  offline: boolean;
  loadEarlier(): Promise<void>;
}

/** A session's turns, kept live by its event stream. */
export function useTurns(sessionId: string, exists: boolean): Turns {
  const [turns, setTurns] = useState<TurnView[]>([]);
  const [draft, setDraft] = useState<Turns['draft']>();
  const [offline, setOffline] = useState(false);

  useEffect(() => {
    if (!exists) return;
    let source: EventSource | undefined;
    let lastId = '';
    let timer: number | undefined;
    const on = <Data>(type: string, take: (data: Data) => void): void =>
      source?.addEventListener(type, ({ data, lastEventId }) => {
        lastId = lastEventId;
        take(JSON.parse(data));
      });
    const close = (): void => {
      clearTimeout(timer);
      source?.close();
    };
    // A browser has six connections for a host, so a hidden tab gives its own up.
    const open = (): void => {
      close();
      if (document.hidden) return;
      source = new EventSource(API + withQuery(`/sessions/${sessionId}/events`, { last_event_id: lastId }));
      source.onopen = () => setOffline(false);
      source.onerror = () => {
        setOffline(true);
        // The browser comes back by itself after a lost connection, but not after a refusal.
        if (source?.readyState !== EventSource.CLOSED) return;
        timer = window.setTimeout(open, REOPEN_MS);
        void queryClient.invalidateQueries({ queryKey: ['/login'] });
      };
      on<TurnView>('turn', (turn) => setTurns((known) => merged(known, [turn])));
      on<{ run_id: string; offset: number; text: string }>('text', ({ run_id: runId, offset, text }) =>
        setDraft((before) => ({ runId, text: (before?.text ?? '').slice(0, offset) + text })),
      );
    };
    open();
    document.addEventListener('visibilitychange', open);
    return () => {
      document.removeEventListener('visibilitychange', open);
      close();
    };
  }, [sessionId, exists]);

  async function loadEarlier(): Promise<void> {
    const path = withQuery(`/sessions/${sessionId}/turns`, { cursor: turns[0]?.turn, limit: EARLIER_TURNS });
    const { items } = await request<{ items: TurnView[] }>('GET', path);
    setTurns((known) => merged(items, known));
  }
  return { turns, draft, offline, loadEarlier };
}

function merged(older: TurnView[], newer: TurnView[]): TurnView[] {
  return [...new Map([...older, ...newer].map((turn) => [turn.turn, turn])).values()].sort((a, b) => a.turn - b.turn);
}
