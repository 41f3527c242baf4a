import { z } from 'zod';
import { event } from './event.ts';
import { MAX_RETRIES, MAX_TIMEOUT_MS } from './limits.ts';
import { Artifact, Caller, Count, Handle, Id, Mode, Place, TimeMs } from './values.ts';

// A job is a run that the scheduler asks the coordinator for.

export const Schedule = z.union([
  z.object({ cron: z.string().max(200), timezone: z.string().max(100) }),
  z.object({ everyMs: z.int().positive() }),
  z.object({ atMs: TimeMs }),
]);
export type Schedule = z.infer<typeof Schedule>;

/** A destination as it was written: a place whose room may be a `#name`, the agent's owner, or the agent's own room. */
export const Target = z.union([Place, z.enum(['owner', 'room'])]);
export type Target = z.infer<typeof Target>;

/** Whose rights a job has: a caller's (the operator stands for the agent's owner), or those of whoever asked for a run. */
export const Principal = z.union([Caller, z.object({ kind: z.literal('asker'), runId: Id })]);
export type Principal = z.infer<typeof Principal>;

/** What a job or a post is for. */
export const Source = z.object({ kind: z.enum(['automation', 'watch', 'workflow']), id: Id });
export type Source = z.infer<typeof Source>;

export const JobRequest = z.object({
  /** Its idempotency key. */
  jobId: Id,
  source: Source,
  agentId: Handle,
  as: Principal,
  /** The same key gives the same session, within one kind of source. With none, the run has a session of its own. */
  conversationKey: Id.optional(),
  /** It is the next turn of the asker's own conversation, and is answered there. Any other job is headless. */
  resumes: z.boolean().optional(),
  /** Its answer reaches that person alone, so it may use their private memory. */
  private: z.boolean().optional(),
  silent: z.boolean().optional(),
  mode: Mode.optional(),
  timeoutMs: Count.max(MAX_TIMEOUT_MS).optional(),
  maxRetries: Count.max(MAX_RETRIES).optional(),
});
export type JobRequest = z.infer<typeof JobRequest>;

/** A task, a playbook's name, or both. */
export const Work = z.object({ task: z.string().optional(), playbook: z.string().optional() });
export type Work = z.infer<typeof Work>;

export const StartJob = z.object({ type: z.literal('job.start'), job: JobRequest, content: Work });

/** Apart from `run.finished`, so that the scheduler need not parse the commits of every other run. */
export const JobEnded = event('job.ended', {
  jobId: Id,
  runId: Id,
  sessionId: Id,
  status: z.enum(['completed', 'failed', 'cancelled']),
  content: z
    .object({ response: z.string().optional(), error: z.string().optional(), artifacts: z.array(Artifact).optional() })
    .optional(),
});
export type JobEnded = z.infer<typeof JobEnded>;

/** The ids of the scheduler's deliveries begin with this. */
export const POST_ID_PREFIX = 'post';

/** A job's run that carries out a playbook starts with this, and then holds a copy of the playbook. */
export const PLAYBOOK_OPENING = 'Carry out the playbook';
