export interface Artifact {
  name: string;
  kind: 'image' | 'document' | 'file';
  /** Signed. It works for 30 days, and after that with an API key. */
  url: string;
}

export interface Attachment {
  name: string;
  mediaType: string;
  bytes: Uint8Array;
}

export interface Sender {
  /** An email address; else `PLATFORM:ID`, or `app:NAME`. */
  id: string;
  name: string;
  email?: string;
}

/** What a module agent and a tool both know and can do. */
export interface RunContext {
  runId: string;
  sessionId: string;
  /** `data` is what the application that created the agent gave it. */
  agent: { id: string; name: string; owner: string; data: Record<string, unknown> };
  sender: Sender;
  /** Nobody is there to answer a question or to approve. */
  headless: boolean;
  /** Aborted when the run is cancelled or times out. */
  signal: AbortSignal;
  /** One of the owner's secrets. Throws, with the fix, if it is not set. */
  secret(name: string): Promise<string>;
  /** Stores a file of up to 50 MB. It is listed in the run's result, and linked from its answer. */
  artifact(file: { name: string; data: string | Uint8Array; mediaType?: string }): Promise<Artifact>;
}

export interface StepOptions {
  /** It may be run again when a crash leaves its outcome unknown. */
  idempotent?: boolean;
  /** It changes nothing, so it is idempotent, and allowed in plan mode. */
  readOnly?: boolean;
}

export interface Turn extends RunContext {
  /** The message as a person reads it. */
  text: string;
  /** Up to the last 50 turns and 256 KB, oldest first. */
  history: { role: 'user' | 'assistant'; text: string }[];
  attachments: Attachment[];
  /** In `plan` mode, return a plan and change nothing. Once it is approved, the agent is called again in `auto`. */
  mode: 'auto' | 'plan';
  /** The plan that a person approved. */
  plan?: string;
  /**
   * Does `work` once and records its result, as JSON. After a crash or a wait the agent is called again from the top,
   * and each step that finished returns its record.
   */
  step<Result>(name: string, work: () => Result | Promise<Result>, options?: StepOptions): Promise<Result>;
  /** Parks the run until an approver decides on exactly these details. False if denied, expired or headless. */
  approve(action: string, details?: unknown): Promise<boolean>;
  /** Parks the run until the person answers. Undefined if they do not, or the run is headless. */
  ask(question: string): Promise<string | undefined>;
}

/** Returns Markdown, or yields it piece by piece. */
export type Agent = (turn: Turn) => string | Promise<string> | AsyncIterable<string>;

export class StepError extends Error {
  override readonly name = 'StepError';
  /** `unknown`: it began before a crash, and was not repeated. */
  readonly outcome: 'failed' | 'refused' | 'unknown';

  constructor(outcome: StepError['outcome'], message: string) {
    super(message);
    this.outcome = outcome;
  }
}
