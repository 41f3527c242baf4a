import { keyOfPlace, PLAYBOOK_OPENING } from '@onedoor/contracts';
import type { Trail, TrailEvent } from './trail.ts';

/** The built-in tools whose results can quote other runs, or a room. */
const READERS = new Set([
  ...['search_memory', 'list_playbooks', 'run_playbook', 'list_automations', 'list_watches', 'read_room'],
  ...['agent_runs', 'agent_memory'],
]);
const SUMMARY_STEP = /^(planning\/)?summary\//;
const WORK_ID = /\b(run|wat)_\w+/g;
/** A list shows only the start of each playbook. */
const OPENING = /^.{1,80}/su;

/**
 * Finds what Onedoor itself copied from erased text into other people's runs: a summary, what was read of a thread or
 * a room, a playbook that a job was given, and the result of a built-in tool. The rest is theirs, and stays.
 */
export class Copies {
  readonly #trail: Trail;
  /** The sessions and threads that erased text was in, and every run in one of those. */
  readonly #near = new Set<string | undefined>();
  /** Text that only a copy holds. */
  readonly #marks = new Set<string>();
  readonly #readings = new Set<string>();

  constructor(trail: Trail) {
    this.#trail = trail;
  }

  get size(): number {
    return this.#near.size + this.#marks.size;
  }

  /** Learns where copies of an erased event may be. */
  noteErased({ type, run, origin, thread, automation, content }: TrailEvent): void {
    const place = (run ?? origin)?.to;
    if (run?.sessionId) this.#near.add(run.sessionId);
    if (place) this.#near.add(keyOfPlace(place));
    if (type === 'thread.opened') this.#near.add(thread);
    if (automation) this.#marks.add(`"id":"${automation.automationId}"`);
    // As a transcript names a speaker.
    if (type === 'person.identified' && content?.name) this.#marks.add(`Z] ${content.name}: `);
    const opening = type === 'note.saved' && OPENING.exec(content?.text ?? '')?.[0];
    if (opening) this.#marks.add(opening).add(JSON.stringify(opening).slice(1, -1));
  }

  /** It must be shown every event that is not erased, in order. */
  includes({ type, run, runId, stepId = '', name = '', content }: TrailEvent): boolean {
    const place = run?.to ?? content?.from;
    if (place && this.#near.has(keyOfPlace(place))) this.#near.add(run?.runId ?? runId);
    if (run?.sessionId && (this.#near.has(run.runId) || this.#near.has(run.sessionId)))
      this.#near.add(run.runId).add(run.sessionId);
    if (run?.job && content?.text?.startsWith(PLAYBOOK_OPENING)) return this.#quotes(content.text);
    if (type === 'run.briefed' && this.#quotes(content?.earlier)) this.#near.add(runId);
    if (type === 'run.briefed' || type === 'session.summarised') return this.#near.has(runId);

    if (type === 'step.started' && READERS.has(name)) this.#readings.add(`${runId} ${stepId}`);
    if (type !== 'step.finished') return false;
    if (SUMMARY_STEP.test(stepId)) return this.#near.has(runId);
    return this.#readings.delete(`${runId} ${stepId}`) && this.#quotes(content?.output);
  }

  #quotes(text: unknown): boolean {
    if (typeof text !== 'string') return false;
    const ids = text.match(WORK_ID) ?? [];
    return ids.some((id) => this.#trail.ids.has(id)) || [...this.#marks].some((mark) => text.includes(mark));
  }
}
