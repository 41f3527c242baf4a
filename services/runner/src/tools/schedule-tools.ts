import { z } from 'zod';
import type { Execution } from '../worker/execution.ts';
import { type BuiltIn, builtIn } from './define-built-in.ts';

// No tool enables an automation, and a run that no person began has none of these: it could keep itself going.

const asked = ({ job: { run } }: Execution): boolean => !run.headless && !run.job;
const atDesk = (scope: Execution): boolean => asked(scope) && scope.job.run.desk === true;
const atWork = (scope: Execution): boolean => asked(scope) && !atDesk(scope);
const byId = { id: z.string().min(1).max(200) };
const optional = (description: string) => z.string().max(200).optional().describe(description);

export const SCHEDULE_TOOLS: BuiltIn[] = [
  builtIn(
    {
      name: 'create_automation',
      description:
        'Set up a task for yourself on a schedule. Give one of cron, every and at. It starts disabled, and only a person can enable it.',
      input: {
        id: z.string().max(64).describe('A short name, such as "weekly-report".'),
        cron: optional('Five fields, such as "0 9 * * 1-5".'),
        every: optional('An interval, such as "2h".'),
        at: optional('One time, such as "2030-03-01T09:00".'),
        timezone: optional('Such as "Europe/Berlin". UTC unless stated, so ask if you do not know it.'),
        task: z.string().optional().describe('Complete in itself: the run will not see this conversation.'),
        playbook: optional('The name of a playbook to carry out.'),
        to: z
          .array(z.string().max(254))
          .min(1)
          .max(20)
          .default(['here'])
          .describe('Each is "here", "me", a "#room", or the email address of a person to message.'),
      },
      readOnly: false,
      offered: atWork,
    },
    (written, { host }, stepId) => host.schedule({ action: 'create', written, stepId }),
  ),
  builtIn(
    {
      name: 'list_automations',
      description: 'List automations, with their next and latest fires.',
      input: {},
      readOnly: true,
      offered: asked,
    },
    (_input, { host }, stepId) => host.schedule({ action: 'list-automations', stepId }),
  ),
  builtIn(
    {
      name: 'run_automation',
      description: 'Run an automation once, now.',
      input: byId,
      readOnly: false,
      offered: atDesk,
    },
    ({ id }, { host }, stepId) => host.schedule({ action: 'run', id, stepId }),
  ),
  builtIn(
    {
      name: 'disable_automation',
      description: 'Switch an automation off.',
      input: byId,
      readOnly: false,
      offered: asked,
    },
    ({ id }, { host }, stepId) => host.schedule({ action: 'disable', id, stepId }),
  ),
  builtIn(
    { name: 'delete_automation', description: 'Delete an automation.', input: byId, readOnly: false, offered: atWork },
    ({ id }, { host }, stepId) => host.schedule({ action: 'delete', id, stepId }),
  ),
  builtIn(
    {
      name: 'set_watch',
      description:
        'Have a condition checked in the background, with your tools. When it holds, you continue this conversation, once.',
      input: {
        condition: z.string().min(1).max(2000).describe('What must hold, and how to check. A check sees nothing else.'),
        every: optional('Such as "10m". 5m unless stated.'),
        expiresIn: optional('Such as "3d". 24h unless stated.'),
      },
      readOnly: false,
      offered: asked,
    },
    (watch, { host }, stepId) => host.schedule({ action: 'watch', ...watch, stepId }),
  ),
  builtIn(
    { name: 'list_watches', description: 'List the active watches.', input: {}, readOnly: true, offered: asked },
    (_input, { host }, stepId) => host.schedule({ action: 'list-watches', stepId }),
  ),
  builtIn(
    { name: 'cancel_watch', description: 'Cancel a watch.', input: byId, readOnly: false, offered: asked },
    ({ id }, { host }, stepId) => host.schedule({ action: 'unwatch', id, stepId }),
  ),
];
