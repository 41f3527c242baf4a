import type { ReactNode } from 'react';
import { request } from '../api/client.ts';
import { LIVE_MS, useAction, useList, useResource } from '../api/hooks.ts';
import type { AgentView, PlatformView, TriggersView } from '../api/types.ts';
import { AutomationList, NewAutomation } from '../automations/automations-page.tsx';
import { nameOfPlace } from '../format.ts';
import { Status } from '../ui/bits.tsx';
import { OnOff, Overridden } from '../ui/controls.tsx';
import { Problem, Section } from '../ui/page.tsx';
import { Listening } from './listening.tsx';
import { Platform } from './platforms.tsx';

export function DeployTab({ agent }: { agent: AgentView }): ReactNode {
  const path = `/agents/${agent.id}/triggers`;
  const platforms = useList<PlatformView>('/platforms', LIVE_MS);
  const { data: triggers, error } = useResource<TriggersView>(path, LIVE_MS);
  const override = useAction((body: object) => request('PATCH', path, body));
  if (!triggers) return <Problem error={error} />;
  const revert = (name: 'mention' | 'listen'): ReactNode =>
    triggers.differs_from_file.includes(name) && <Overridden onRevert={() => override.mutate({ [name]: null })} />;

  return (
    <>
      <Section title="Platforms">
        <Problem error={platforms.error} />
        <div className="card">
          {platforms.items?.map((platform) => (
            <Platform key={platform.id} platform={platform} />
          ))}
        </div>
      </Section>
      <Section title="Triggers" about="A change here stands over the file, across restarts, until you revert it.">
        <Problem error={override.error} />
        <div className="card">
          <fieldset className="setting heading" aria-label="Mention">
            <div>
              <strong>Mention</strong>
              <p className="quiet">
                Answers mentions and direct messages. Its handle is <code>{agent.id}</code>: start a message with it.
              </p>
            </div>
            <div className="row">
              {revert('mention')}
              <OnOff
                label="Answer mentions"
                on={triggers.mention}
                onChange={(mention) => override.mutate({ mention })}
              />
            </div>
          </fieldset>
          <fieldset className="setting stack" aria-label="New message">
            <div className="heading">
              <div>
                <strong>New message in joined rooms</strong>
                <p className="quiet">Reads along, and answers when it has something to add.</p>
              </div>
              <div className="row">{revert('listen')}</div>
            </div>
            <Listening triggers={triggers} onChange={(listen) => override.mutate({ listen })} />
          </fieldset>
          <fieldset className="setting stack" aria-label="Scheduled digest">
            <div className="heading">
              <div>
                <strong>Scheduled digest</strong>
                <p className="quiet">Works on a schedule, and posts the result.</p>
              </div>
              <NewAutomation agent={agent.id} />
            </div>
            <AutomationList agent={agent.id} empty={null} />
          </fieldset>
        </div>
      </Section>
      <Section title="Rooms">
        <div className="card">
          <OwnRooms agent={agent} />
          <div className="setting stack">
            <div>
              <strong>Joined rooms</strong>
              <p className="quiet">Invite the bot to a room in your chat, and it appears here.</p>
            </div>
            <div className="row">
              {triggers.joined_rooms.map(({ platform, id, name }) => (
                <span key={id} className="chip" title={nameOfPlace(platform)}>
                  <span className="clipped">#{name}</span>
                </span>
              ))}
            </div>
          </div>
        </div>
      </Section>
    </>
  );
}

function OwnRooms({ agent: { id, rooms } }: { agent: AgentView }): ReactNode {
  const create = useAction(() => request('POST', `/agents/${id}/room`));
  return (
    <div className="setting stack">
      <div className="heading">
        <div>
          <strong>Its own room</strong>
          <p className="quiet">Writing there reaches its staff desk, with no mention.</p>
        </div>
        {!rooms.some(({ state }) => state === 'ready' || state === 'pending') && (
          <button type="button" className="button" disabled={create.isPending} onClick={() => create.mutate()}>
            Create its room
          </button>
        )}
      </div>
      <Problem error={create.error} />
      {rooms.map(({ platform, name, state, problem }) => (
        <div key={platform} className="row">
          <span className="chip" title={nameOfPlace(platform)}>
            <span className="clipped">{name ? `#${name}` : nameOfPlace(platform)}</span>
          </span>
          <Status state={state} />
          <span className="quiet">{problem}</span>
        </div>
      ))}
    </div>
  );
}
