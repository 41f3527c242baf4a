import type { Artifact, JobEnded, JobRequest, Outcome, Refusal, RunEnding, Source, Work } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';
import type { Decision, SliceEvolvers } from '../decision.ts';

// A job is a run that the scheduler has asked for. Its row lasts until that run has ended.

export interface JobRow {
  request: JobRequest;
  work?: Work;
  /** Absent until the coordinator has accepted it. */
  runId?: string;
}

export type JobEffect = { kind: 'job'; job: JobRow };
export type JobResult = { kind: 'job'; jobId: string; outcome: Outcome<{ runId: string }> };

/** A job that the coordinator refused has failed, and has no run. */
export interface JobEnding {
  status: RunEnding;
  refused?: Refusal['refused'];
  runId?: string;
  sessionId?: string;
  response?: string;
  error?: string;
  artifacts?: Artifact[];
}

/** How each kind of source hears of its jobs and posts. */
export interface Listener {
  onStarted?(job: JobRequest, runId: string, decision: Decision): void;
  /** Called once for each job. */
  onEnded(job: JobRequest, ending: JobEnding, decision: Decision): void;
  /** A post's room could not be found, or may not be posted in. */
  onUndelivered?(source: Source, cause: string, decision: Decision): void;
}
export type Listeners = Partial<Record<Source['kind'], Listener>>;

export const jobs: Table<JobRow, JobEffect> = {
  name: 'jobs',
  effect: (job) => (job.runId ? undefined : { id: 'submit', kind: 'job', job }),
};

export const jobEvolvers = {
  'job.requested': ({ job, content }, rows) => rows.put(jobs, job.jobId, { request: job, work: content }),
  'job.accepted': ({ jobId, runId }, rows) => rows.patch(jobs, jobId, { runId }),
  'job.closed': ({ jobId }, rows) => rows.delete(jobs, jobId),
} satisfies SliceEvolvers;

/** Asks for a run. `jobId` must never have been used: the coordinator starts one run for each. */
export function requestJob(decision: Decision, job: JobRequest, work: Work): void {
  decision.emit({ type: 'job.requested', job, content: work });
}

export function takeJobResult({ jobId, outcome }: JobResult, decision: Decision, listeners: Listeners): void {
  // Its end can be heard of first.
  const job = decision.get(jobs, jobId);
  if (!job || job.runId) return;
  if ('refused' in outcome) {
    end(job, { status: 'failed', refused: outcome.refused, error: outcome.message }, decision, listeners);
    return;
  }
  decision.emit({ type: 'job.accepted', jobId, runId: outcome.result.runId });
  listeners[job.request.source.kind]?.onStarted?.(job.request, outcome.result.runId, decision);
}

export function followJob(event: JobEnded, decision: Decision, listeners: Listeners): void {
  const { jobId, status, runId, sessionId, content } = event;
  const job = decision.get(jobs, jobId);
  if (job) end(job, { ...content, status, runId, sessionId }, decision, listeners);
}

function end({ request }: JobRow, ending: JobEnding, decision: Decision, listeners: Listeners): void {
  decision.emit({ type: 'job.closed', jobId: request.jobId });
  listeners[request.source.kind]?.onEnded(request, ending, decision);
}
