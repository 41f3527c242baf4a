import type { StepKind } from './coordinator-commands.ts';
import type { AgentFacts, ApprovalFacts, NoteFacts, RunEnding, RunFacts } from './coordinator-events.ts';
import type { Settings } from './definition.ts';
import type { Triggers } from './triggers.ts';
import type { Artifact, Caller, Said, Usage } from './values.ts';
import type { WorkflowSwitch } from './workflows.ts';

// The coordinator's rows that other services read.

export type RunStatus = 'queued' | 'running' | 'input-required' | RunEnding;

export interface RunRow extends RunFacts {
  status: RunStatus;
  /** The trace of what asked for it, where tracing is on. */
  trace?: string;
  /** Its place in the session, from 1. */
  turn: number;
  queuedAtMs: number;
  finishedAtMs?: number;
  attempt: number;
  /** When the latest attempts started, why some were abandoned, and what was sent for it: the run's timeline. */
  attemptsAtMs?: number[];
  setbacks?: { attempt: number; atMs: number; why: 'failed' | 'lost' | 'crashed' | 'crashed-alone'; error?: string }[];
  deliveries?: string[];
  /** The run in which someone asked the same again. */
  retriedAs?: string;
  retries: number;
  losses: number;
  /** It was cancelled with work open at its remote agent, and this is the try at saying so, from 1. */
  farewell?: number;
  /** Its process died under it, so it now runs apart from healthy runs. */
  suspect?: boolean;
  crashesAlone?: number;
  retryAtMs?: number;
  /** It waits for the platform to say who its sender is. */
  gated?: boolean;
  /** Whether it counts towards its agent's limit on concurrent runs. */
  holdsSlot: boolean;
  /** Time that earlier attempts of this try spent before they parked. */
  spentMs?: number;
  steps?: number;
  /** Tool calls so far, counted by a digest of name and arguments. */
  calls?: Record<string, number>;
  usage?: Usage;
  pendingApprovals?: string[];
  reminded?: boolean;
  /** Its thread is being shown that it is at work. */
  previewId?: string;
  children?: string[];
  asked?: Said;
  /** What was said in its thread before the agent was brought in. */
  earlier?: string;
  response?: string;
  error?: string;
  artifacts?: Artifact[];
}

export interface StepRow {
  runId: string;
  stepId: string;
  index: number;
  /** When it last began. */
  atMs: number;
  kind: StepKind;
  name: string;
  digest: string;
  /** The run's count of retries when it began. */
  retries: number;
  status: 'awaiting' | 'approved' | 'started' | 'done' | 'failed' | 'refused' | 'unknown';
  input?: unknown;
  output?: unknown;
}

export interface ApprovalRow extends ApprovalFacts {
  agentId: string;
  status: 'pending' | 'granted' | 'denied' | 'expired' | 'withdrawn';
  requestedAtMs: number;
  endedAtMs?: number;
  decidedBy?: string;
  input?: unknown;
  answer?: string;
}

export interface AgentRow extends AgentFacts {
  revision: number;
  enabled: boolean;
  overrides?: Partial<Triggers>;
  /** It is no longer in the config. */
  removed?: boolean;
  retired?: boolean;
  /** How often it was stopped. Each stop cancels the runs that were queued before it. */
  stops: number;
  /** The page that the sweep for those runs has reached. */
  sweepPage?: number;
}

/** By account. */
export interface LoadRow {
  running: number;
  /** Runs that wait for a slot are the backlog rows from `head` up to `tail`. */
  head: number;
  tail: number;
  limit?: number;
  spent?: Usage & { day: string };
  /** The ids of the latest runs that finished, and of the latest that failed, oldest first. */
  finished?: string[];
  failed?: string[];
}

export interface SummaryRow {
  throughTurn: number;
  summary?: string;
}

export interface NoteRow extends NoteFacts {
  savedAtMs: number;
  name?: string;
  text?: string;
}

export interface KeyRow {
  keyId: string;
  hash: string;
  holder: Caller;
  createdAtMs: number;
  revoked?: boolean;
}

export interface SettingsRow extends Settings {
  agentIds: string[];
  typeIds: string[];
  /** The agents that an override has listening. */
  listenersByHand?: string[];
  workflowsByHand?: WorkflowSwitch[];
}

export function isFinished(status: RunStatus): status is RunEnding {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

/** Budgets are counted by the day in UTC. */
export function dayOf(timeMs: number): string {
  return new Date(timeMs).toISOString().slice(0, 10);
}

export function spentOn(load: LoadRow | undefined, timeMs: number): Usage | undefined {
  return load?.spent && load.spent.day === dayOf(timeMs) ? load.spent : undefined;
}

/** Whose slots and budget a run uses. A desk has its own, so that it can explain an agent that has used up either. */
export function accountOf({ agentId, desk }: { agentId: string; desk?: boolean }): string {
  return desk ? `${agentId}~desk` : agentId;
}

export function stateOfAgent({ retired, removed, enabled }: AgentRow): 'retired' | 'removed' | 'enabled' | 'disabled' {
  if (retired) return 'retired';
  return removed ? 'removed' : enabled ? 'enabled' : 'disabled';
}
