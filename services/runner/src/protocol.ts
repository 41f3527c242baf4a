import type { Attachment, RunContext } from '@onedoor/agent';
import type {
  Artifact,
  AttemptEnding,
  Definition,
  NoteKind,
  RunRow,
  StepRequest,
  StepResult,
  StepRow,
  StepVerdict,
} from '@onedoor/contracts';
import type { ScheduleRequest } from './host/scheduling.ts';

// A runner is a host, which holds the connections and the keys, and workers, which run agents' code and hold neither.

export const WORKER_PULSE_MS = 1000;

export interface PastTurn {
  turn: number;
  author: string;
  text: string;
  /** Absent if the run failed. */
  response?: string;
  /** For a model, on the latest turn that had any, so that a follow-up can be about them. */
  attachments?: Attachment[];
}

export const JOB_RUN_FIELDS = [
  'runId',
  'sessionId',
  'turn',
  'attempt',
  'retries',
  'headless',
  'mode',
  'addressed',
  'private',
  'desk',
  'job',
] as const;

/** All that an attempt starts from. */
export interface Job {
  run: Pick<RunRow, (typeof JOB_RUN_FIELDS)[number]>;
  agent: RunContext['agent'];
  sender: RunContext['sender'];
  /** With its variables filled in. */
  definition: Pick<Definition, 'driver' | 'approvals' | 'delegates'>;
  /** Those that it may read. */
  rooms: string[];
  text: string;
  attachments: Attachment[];
  /** For a model: the turns after its summary. */
  history: PastTurn[];
  summary?: string;
  /** What earlier attempts recorded. */
  steps: StepRow[];
}

export interface Note {
  name: string;
  text: string;
}

export interface NoteQuery {
  kind: NoteKind;
  name?: string;
  words?: string;
  limit: number;
}

export interface RoomQuery {
  room: string;
  hours: number;
  thread?: string;
}

export type DeskTopic = 'health' | 'runs' | 'failures' | 'usage';

export interface SystemState {
  configFile?: string;
  url: string;
  platforms: string[];
  keys: number;
  deadLetters: number;
}

/** What a worker may ask of its host. Each is bound to the attempt that asks. */
export interface HostCalls {
  /** Throws when the attempt no longer counts. It gives the step's span too, where tracing is on. */
  beginStep(request: StepRequest): Promise<StepVerdict & { span?: { trace: string } }>;
  /** Gives the output as it was recorded, if a credential had to be taken out of it. */
  finishStep(result: StepResult): Promise<unknown>;
  preview(piece: { text: string; afresh: boolean }): Promise<void>;
  storeArtifact(file: { name: string; data: Uint8Array }): Promise<Artifact>;
  secret(name: string): Promise<string>;
  findNotes(query: NoteQuery): Promise<Note[]>;
  saveNote(note: Note & { kind: NoteKind; shared: boolean }): Promise<void>;
  forgetNote(note: { kind: NoteKind; name: string }): Promise<void>;
  saveSummary(summary: { throughTurn: number; summary: string }): Promise<void>;
  delegate(task: { stepId: string; agentId: string; task: string }): Promise<string>;
  /** After an abort: whether the run is over, rather than moving on to another attempt. */
  hasEnded(): Promise<boolean>;
  readRoom(query: RoomQuery): Promise<string>;
  systemState(): Promise<SystemState>;
  deskReport(topic: DeskTopic): Promise<unknown>;
  schedule(request: ScheduleRequest): Promise<unknown>;
  switchAgent(enabled: boolean): Promise<void>;
}

export type Ending = Exclude<AttemptEnding, { kind: 'parked' }> | { kind: 'parked' };

export type ToWorker =
  | { type: 'job'; jobId: number; job: Job }
  | { type: 'abort'; jobId: number }
  | { type: 'return'; callId: number; value?: unknown; error?: string };

export type ToHost =
  | { type: 'pulse' }
  | { type: 'call'; jobId: number; callId: number; method: keyof HostCalls; argument: unknown }
  | { type: 'done'; jobId: number; ending: Ending };

/** Sends all the messages of one turn of the event loop together. */
export function batched<Message>(send: (messages: Message[]) => void): (message: Message) => void {
  const waiting: Message[] = [];
  return (message) => {
    if (waiting.push(message) === 1) setImmediate(() => send(waiting.splice(0)));
  };
}
