import {
  AgentFacts,
  Author,
  AutomationFacts,
  Count,
  DeliveryRequested,
  event,
  FireFacts,
  FireStatus,
  Handle,
  Id,
  JobRequest,
  Place,
  Settings,
  Source,
  TimeMs,
  TypeAutomation,
  WatchEnding,
  WatchFacts,
  Work,
} from '@onedoor/contracts';
import { z } from 'zod';
import { EXECUTION_EVENTS } from './workflows/events.ts';

const content = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional();

/** All that the scheduler needs to know of a definition. */
export const Profile = z.object({ icon: z.string().optional(), automations: z.record(Handle, TypeAutomation) });
export type Profile = z.infer<typeof Profile>;

export const PostFacts = z.object({
  postId: Id,
  source: Source,
  agentId: Handle.optional(),
  runId: Id.optional(),
  author: Author.optional(),
  to: Place,
  /** The person who must be able to post in that room. */
  postsAs: Id.optional(),
});
export type PostFacts = z.infer<typeof PostFacts>;

const automationId = Id;
const watchId = Id;

export const SchedulerEvent = z.discriminatedUnion('type', [
  event('settings.noted', { settings: Settings }),
  event('profile.noted', { digest: Id, profile: Profile }),
  event('type.noted', { typeId: Handle, definition: Id.optional(), review: z.boolean() }),
  event('type.reviewed', { typeId: Handle, agents: Count }),
  event('agent.noted', { agent: AgentFacts.omit({ data: true }) }),
  event('agent.dropped', { agentId: Handle }),
  event('agent.housed', { agentId: Handle, platform: Id, room: Id.optional() }),

  event('job.requested', { job: JobRequest, content: Work.optional() }),
  event('job.accepted', { jobId: Id, runId: Id }),
  event('job.closed', { jobId: Id }),
  event('post.requested', { post: PostFacts, content: content({ text: z.string() }) }),
  event('post.closed', { postId: Id }),
  DeliveryRequested,
  ...EXECUTION_EVENTS,

  event('automation.defined', { automation: AutomationFacts, content: Work.optional() }),
  /** The file changed under an edit. */
  event('automation.refiled', { automation: AutomationFacts, content: Work.optional() }),
  event('automation.reverted', { automationId, person: Id }),
  event('automation.switched', { automationId, enabled: z.boolean().optional(), person: Id }),
  event('automation.scheduled', { automationId, nextAtMs: TimeMs.optional() }),
  event('automation.removed', { automationId }),
  event('automation.deleted', { automationId, person: Id }),
  event('fire.recorded', { fire: FireFacts, content: content({ reason: z.string() }) }),
  event('fire.started', { fireId: Id, runId: Id }),
  event('fire.ended', {
    fireId: Id,
    status: FireStatus,
    runId: Id.optional(),
    content: content({ reason: z.string().optional() }),
  }),

  event('watch.set', { watch: WatchFacts, content: content({ condition: z.string() }) }),
  event('watch.checking', { watchId }),
  event('watch.checked', { watchId, failed: z.boolean() }),
  event('watch.ended', { watchId, status: WatchEnding, person: Id.optional() }),
]);
export type SchedulerEvent = z.infer<typeof SchedulerEvent>;
