import { type Preview, type RunRow, runnerSubjects, type ToolProgress } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import type { Redactor } from './redactor.ts';

/** An attempt that ends sooner publishes nothing, and its reply is one post. */
const FIRST_PIECE_AFTER_MS = 250;
/** How long an attempt with nothing to show runs before the person is told that it is at work. */
const STATUS_AFTER_MS = 800;
const GATHER_MS = 40;
const MAX_PIECE_LENGTH = 64 * 1024;

/** One attempt's answer in the making, for whoever listens. None of it is stored. */
export class LivePreview {
  readonly #log: Log;
  readonly #run: RunRow;
  readonly #redactor: Redactor;
  readonly #startedAtMs = Date.now();
  #text = '';
  /** The end of what the agent wrote, while it could be the start of a credential. */
  #withheld = '';
  #published = 0;
  #tools: ToolProgress[] = [];
  #unpublishedTools: ToolProgress[] = [];
  #timer: NodeJS.Timeout | undefined;
  #asked = false;
  #closed = false;

  constructor(log: Log, run: RunRow, redactor: Redactor) {
    this.#log = log;
    this.#run = run;
    this.#redactor = redactor;
  }

  write(text: string, afresh: boolean): void {
    if (afresh) [this.#text, this.#withheld, this.#published] = ['', '', 0];
    const { clean, withheld } = this.#redactor.cleanUnfinished(this.#withheld + text);
    this.#text += clean;
    this.#withheld = withheld;
    this.#publishSoon();
  }

  beginTool(id: string, name: string): void {
    this.#noteTool(this.#redactor.clean({ id, name, status: 'running' }));
  }

  /** Does nothing for a step that is not a tool. */
  endTool(id: string, failed: boolean): void {
    const tool = this.#tools.find((begun) => begun.id === id);
    if (tool) this.#noteTool({ ...tool, status: failed ? 'failed' : 'done' });
  }

  /** For a listener that came late. */
  repeat(): void {
    this.#published = 0;
    this.#unpublishedTools = [...this.#tools];
    this.#publishSoon();
  }

  /** Driven by the runner's heartbeat, which spares each attempt a timer. */
  tick(nowMs: number): void {
    if (nowMs - this.#startedAtMs >= STATUS_AFTER_MS) this.#askToBeShown();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #noteTool(tool: ToolProgress): void {
    const index = this.#tools.findIndex(({ id }) => id === tool.id);
    this.#tools[index < 0 ? this.#tools.length : index] = tool;
    this.#unpublishedTools.push(tool);
    this.#publishSoon();
  }

  #publishSoon(): void {
    if (this.#closed) return;
    const waitMs = Math.max(GATHER_MS, this.#startedAtMs + FIRST_PIECE_AFTER_MS - Date.now());
    this.#timer ??= setTimeout(() => this.#publish(), waitMs);
  }

  #publish(): void {
    this.#timer = undefined;
    if (!this.#log.isConnected()) return;
    const { runId, attempt } = this.#run;
    const send = (preview: Preview): void =>
      this.#log.nats.publish(runnerSubjects.preview(runId), JSON.stringify(preview));
    while (this.#published < this.#text.length) {
      const text = this.#text.slice(this.#published, this.#published + MAX_PIECE_LENGTH);
      send({ attempt, offset: this.#published, text });
      this.#published += text.length;
    }
    for (const tool of this.#unpublishedTools.splice(0)) send({ attempt, tool });
    this.#askToBeShown();
  }

  #askToBeShown(): void {
    const { runId, attempt, to, sender, addressed, previewId } = this.#run;
    if (this.#asked || this.#closed || previewId || !(to && sender && addressed)) return;
    this.#asked = true;
    this.#log.commands.store('coordinator', { body: { type: 'attempt.linger', runId, attempt } }).catch(() => {
      this.#asked = false;
    });
  }
}
