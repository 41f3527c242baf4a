import { Dialog } from '@base-ui/react/dialog';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { request } from '../api/client.ts';
import { useAction, useList } from '../api/hooks.ts';
import type { AutomationView, CoworkerView } from '../api/types.ts';
import { Choice, Field, withFields } from '../ui/controls.tsx';
import { Problem } from '../ui/page.tsx';
import { targetsInWords, targetsOf } from './words.ts';

const KINDS = { cron: 'Cron', every: 'Interval', at: 'Once' };
const EXAMPLES = { cron: '0 9 * * 1-5', every: '4h', at: '2030-03-01T09:00' };

interface FormProps {
  /** The button that opens it. */
  verb: string;
  /** What it starts from. With an `id`, that automation is changed. */
  from: Partial<AutomationView>;
}

export function AutomationForm({ verb, from }: FormProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger className="button">{verb}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className="dialog wide stack">
          <Dialog.Title>{from.id ? `Edit ${from.id}` : 'New automation'}</Dialog.Title>
          <Fields from={from} onSaved={() => setOpen(false)} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Fields({ from, onSaved }: { from: Partial<AutomationView>; onSaved(): void }): ReactNode {
  const [, navigate] = useLocation();
  const agents = useList<CoworkerView>('/coworkers').items ?? [];
  const [kind, setKind] = useState<keyof typeof KINDS>(from.every ? 'every' : from.at ? 'at' : 'cron');
  const save = useAction(async ({ to = '', id, ...fields }: Record<string, string>) => {
    const stated = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
    const body = {
      agent: from.agent,
      timeout: from.timeout,
      max_retries: from.max_retries,
      ...stated,
      to: targetsOf(to),
    };
    const saved = await (from.id
      ? request<AutomationView>('PUT', `/automations/${encodeURIComponent(from.id)}`, body)
      : request<AutomationView>('POST', '/automations', {
          ...body,
          id: id?.toLowerCase().replace(/\s+/g, '-') || undefined,
        }));
    onSaved();
    navigate(`/automations/${encodeURIComponent(saved.id)}`);
  });

  return (
    <form className="stack" onSubmit={withFields(save.mutate)}>
      <div className="fields">
        {!from.id && <Field label="Name" name="id" placeholder="morning-digest" />}
        {!from.agent && (
          <label className="field">
            Agent
            <select name="agent" required>
              {agents.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </label>
        )}
      </div>
      <div className="row">
        <label className="field">
          Task
          <textarea
            name="task"
            rows={3}
            defaultValue={from.task ?? ''}
            placeholder="Summarise yesterday in #support."
          />
        </label>
      </div>
      <Choice label="Kind of schedule" options={KINDS} value={kind} onChange={setKind} />
      <div className="fields">
        <Field
          key={kind}
          label="When"
          name={kind}
          defaultValue={from[kind] ?? ''}
          placeholder={EXAMPLES[kind]}
          required
        />
        {kind !== 'every' && (
          <Field
            label="Time zone"
            name="timezone"
            defaultValue={from.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
          />
        )}
      </div>
      <div className="fields">
        <Field
          label="Send to"
          name="to"
          defaultValue={targetsInWords(from.to ?? [])}
          placeholder="slack #support, owner"
          required
        />
        <Field label="Playbook, if any" name="playbook" defaultValue={from.playbook ?? ''} />
      </div>
      <Problem error={save.error} />
      <div className="row end">
        {!from.id && <span className="spacer quiet">It starts switched off.</span>}
        <Dialog.Close className="button">Cancel</Dialog.Close>
        <button type="submit" className="button primary" disabled={save.isPending}>
          {from.id ? 'Save' : 'Create'}
        </button>
      </div>
    </form>
  );
}
