import { type ReactNode, useState } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { LIVE_MS, useList, useYou } from '../api/hooks.ts';
import type { CoworkerView } from '../api/types.ts';
import { Empty, Problem, useTitle } from '../ui/page.tsx';
import { Composer, newKey } from './composer.tsx';
import { FirstRun } from './first-run.tsx';

export function NewChatPage(): ReactNode {
  const [, navigate] = useLocation();
  const [query, setQuery] = useSearchParams();
  const [conversationKey] = useState(newKey);
  const { admin } = useYou();
  const { items: agents, error } = useList<CoworkerView>('/coworkers', LIVE_MS);
  useTitle('New chat');
  const agent =
    agents?.find(({ id }) => id === query.get('agent')) ?? agents?.find((one) => one.default) ?? agents?.[0];

  return (
    <div className="column welcome">
      <h1>{agent?.guide ? 'Welcome to Onedoor' : agent ? `What can ${agent.name} do for you?` : 'New chat'}</h1>
      {agent?.guide && (
        <p className="quiet">
          The built-in guide answers until you add an agent. Say hello, to see a message go through.
        </p>
      )}
      <Problem error={error} />
      {agents?.length === 0 && (
        <Empty title="No agent is open to you">An agent's owner can add you to its access.</Empty>
      )}
      {agent && (
        <Composer agent={agent} conversationKey={conversationKey} onSent={(id) => navigate(`/sessions/${id}`)}>
          {agents && agents.length > 1 && (
            <select
              aria-label="Agent"
              value={agent.id}
              onChange={({ target }) => setQuery({ agent: target.value }, { replace: true })}
            >
              {agents.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Composer>
      )}
      {agent && admin && <FirstRun hasAgent={!agent.guide} />}
    </div>
  );
}
