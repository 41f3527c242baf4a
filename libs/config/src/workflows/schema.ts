import { Email, Handle, MAX_RETRIES, Mode } from '@onedoor/contracts';
import { z } from 'zod';
import { filterShape, Room } from '../listening.ts';
import { scheduleOf, scheduleShape } from '../schedule.ts';
import { Targets } from '../targets.ts';
import { anyCase, Duration, People, Switch, Text, Timeout, Whole } from '../values.ts';

const STEP_KINDS = ['filter', 'route', 'agent', 'approval', 'post'] as const;
const TRIGGER_KINDS = ['message', 'schedule', 'webhook'] as const;

const Template = Text.max(16_000);

const exactlyOne = (kinds: readonly string[]) =>
  [
    (value: object) => kinds.filter((kind) => kind in value).length === 1,
    `needs exactly one of ${kinds.join(', ')}`,
  ] as const;

const Trigger = z
  .strictObject({
    message: z
      .strictObject({
        ...filterShape,
        room: Room.optional(),
        mention: Switch.optional(),
        outsiders: Switch.default(false),
      })
      .refine(
        ({ outsiders: _outsiders, platform: _platform, ...filter }) => Object.keys(filter).length > 0,
        'would take every message. Give it a room, mention, keywords, pattern, senders or bots',
      )
      .optional(),
    schedule: z.strictObject(scheduleShape).transform(scheduleOf).optional(),
    webhook: z.strictObject({ secret: Text.min(16, 'must be at least 16 characters') }).optional(),
  })
  .refine(...exactlyOne(TRIGGER_KINDS));

const Origin = anyCase(z.literal('origin'));
const TemplatedRoom = z
  .partialRecord(filterShape.platform.unwrap().out, Template.regex(/\{[{%]/))
  .transform((named) => Object.entries(named).map(([platform, room]) => ({ platform, room })))
  .pipe(z.tuple([z.object({ platform: z.string(), room: z.string() })]));

/** An automation's destinations, `origin`, and rooms that a template names. */
const PostTargets = z.unknown().transform((written, context) => {
  const all: unknown[] = [written ?? []].flat();
  const ours = all.map((target) => Origin.safeParse(target).data ?? TemplatedRoom.safeParse(target).data?.[0]);
  const parsed = Targets.safeParse(all.map((target, index) => (ours[index] ? 'owner' : target)));
  for (const { path, message } of parsed.error?.issues ?? [])
    context.addIssue({ code: 'custom', path, message: message.replace('owner or room', 'origin, owner or room') });
  return (parsed.data ?? []).map((target, index) => ours[index] ?? target);
});

const Leaves = z.strictObject({
  id: Text.regex(
    /^[A-Za-z][\w-]{0,63}$/,
    'must be up to 64 letters, digits, "-" or "_", and begin with a letter',
  ).optional(),
  filter: Template.optional(),
  agent: z
    .strictObject({
      agent: anyCase(Handle),
      message: Template,
      conversationKey: Template.optional(),
      mode: anyCase(Mode).default('auto'),
      timeout: Timeout.optional(),
      retry: Switch.optional(),
      maxRetries: Whole(0, MAX_RETRIES).optional(),
      continueOnError: Switch.default(false),
    })
    .optional(),
  approval: z
    .strictObject({ text: Template, approvers: People.optional(), expires: Duration.prefault('24h') })
    .optional(),
  post: z.strictObject({ to: PostTargets, text: Template }).optional(),
});

export type WrittenStep = z.infer<typeof Leaves> & { route?: { if?: string; steps: WrittenStep[] }[] };

const Step: z.ZodType<WrittenStep> = Leaves.extend({
  route: z
    .array(z.strictObject({ if: Template.optional(), steps: z.array(z.lazy(() => Step)).default([]) }))
    .min(1, 'needs a branch')
    .optional(),
}).refine(...exactlyOne(STEP_KINDS));

export const WrittenWorkflow = z.strictObject({
  owner: Email,
  enabled: Switch.default(true),
  trigger: Trigger,
  steps: z.array(Step).min(1, 'needs a step'),
});
export type WrittenWorkflow = z.infer<typeof WrittenWorkflow>;
