import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { request } from '../api/client.ts';
import { LIVE_MS, useAction, useList, useResource } from '../api/hooks.ts';
import type { AutomationView, FireView } from '../api/types.ts';
import { exactTime, timeInWords } from '../format.ts';
import { Facts, Status } from '../ui/bits.tsx';
import { Confirm } from '../ui/controls.tsx';
import { EnableSwitch } from '../ui/enable-switch.tsx';
import { Empty, Listing, Page, Problem, Section, Unloaded } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';
import { AutomationForm } from './automation-form.tsx';
import { scheduleOf, targetsInWords } from './words.ts';

export function AutomationPage({ id }: { id: string }): ReactNode {
  const [, navigate] = useLocation();
  const path = `/automations/${id}`;
  const { data: automation, error } = useResource<AutomationView>(path, LIVE_MS);
  const fires = useList<FireView>(`${path}/fires?limit=30`, LIVE_MS / 2);
  const run = useAction(() => request('POST', `${path}/fires`));
  const remove = useAction(() => request('DELETE', path).then(() => navigate('/automations')));
  if (!automation) return <Unloaded title="Automation" error={error} />;

  const { origin, author, agent, enabled, next_fires } = automation;
  const inFile = origin === 'config' || origin === 'type';
  const actions = (
    <>
      <EnableSwitch path="/automations" of={automation} />
      <AutomationForm verb="Edit" from={automation} />
      {!inFile && (
        <Confirm verb="Delete" what={automation.id} onConfirm={remove.mutate}>
          It never fires again. Its past sessions stay.
        </Confirm>
      )}
      <button type="button" className="button primary" disabled={run.isPending} onClick={() => run.mutate()}>
        Run now
      </button>
    </>
  );
  return (
    <Page
      title={automation.id}
      about={
        inFile
          ? `For ${agent}, from the file${author === 'operator' ? '' : `, edited by ${author}`}`
          : `For ${agent}, by ${author}`
      }
      actions={actions}
    >
      <Problem error={run.error ?? remove.error} />
      <Facts
        facts={{
          Task: automation.task,
          Playbook: automation.playbook,
          Schedule: scheduleOf(automation),
          'Sent to': targetsInWords(automation.to),
          [enabled ? 'Next' : 'Next, if enabled']: next_fires.map(timeInWords).join('\n'),
        }}
      />
      <Section title="History">
        <Listing list={fires} empty={<Empty title="It has not fired yet" />}>
          {(items) => (
            <Table
              items={items}
              keyOf={(fire) => `${fire.scheduled_at} ${fire.recorded_at} ${fire.status}`}
              columns={{
                Due: ({ scheduled_at, reason, missed, run_by }) => (
                  <>
                    {exactTime(scheduled_at)}{' '}
                    <span className="quiet">
                      {[run_by && `Run by ${run_by}.`, missed && `${missed} missed.`, reason].filter(Boolean).join(' ')}
                    </span>
                  </>
                ),
                Run: ({ run_id }) => run_id && <Link href={`/why?link=${run_id}`}>Timeline</Link>,
                Status: ({ status }) => <Status state={status} />,
              }}
            />
          )}
        </Listing>
      </Section>
    </Page>
  );
}
