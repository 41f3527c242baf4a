import type { AutomationFacts } from '@onedoor/contracts';
import type { ErasureScope } from '@onedoor/log';
import { Copies } from './copies.ts';
import type { Located, Sieve } from './scan.ts';
import { senderOf, Trail, type TrailEvent } from './trail.ts';

export type Subject = Exclude<ErasureScope, { beforeMs: number }>;

/** Picks the events of a person, a session or an agent. It asks only the log, since the tables may be behind it. */
export class Selection implements Sieve {
  readonly trail = new Trail([]);
  /** The person's addresses, and their accounts on each platform. */
  readonly names = new Set<string | undefined>();
  readonly #subject: { person?: string; sessionId?: string; agentId?: string };
  readonly #head: number;
  readonly #copies = new Copies(this.trail);
  /** Those that are the subject's, as of the event in hand. */
  readonly #automations = new Set<string | undefined>();

  /** What begins after the commit at `head` is left alone. */
  constructor(subject: Subject, head: number) {
    this.#subject = subject;
    this.#head = head;
    if ('person' in subject) this.names.add(subject.person);
  }

  get size(): number {
    return this.trail.ids.size + this.names.size + this.#copies.size;
  }

  owns({ origin, edited, author, as, agentId }: AutomationFacts): boolean {
    const isFromErasedRun = as.kind === 'asker' && this.trail.ids.has(as.runId);
    return (
      (origin === 'api' || origin === 'chat' || !!edited) &&
      (this.names.has(author) || agentId === this.#subject.agentId || isFromErasedRun)
    );
  }

  picks({ event, sequence }: Located): boolean {
    this.#learn(event);
    const isEarlier = sequence <= this.#head;
    if (this.trail.follow(event, isEarlier && this.#begins(event)) || (isEarlier && this.#isTheirs(event))) {
      this.#copies.noteErased(event);
      return true;
    }
    return isEarlier && this.#copies.includes(event);
  }

  #learn({ type, person, email, automation, automationId }: TrailEvent): void {
    if (type === 'person.identified' && email && (person === this.#subject.person || this.names.has(email)))
      this.names.add(person).add(email);
    if (type === 'automation.reverted') this.#automations.delete(automationId);
    if (type !== 'automation.defined' || !automation) return;
    if (this.owns(automation)) this.#automations.add(automation.automationId);
    else this.#automations.delete(automation.automationId);
  }

  #begins({ type, run, fire, person }: TrailEvent): boolean {
    const { sessionId, agentId } = this.#subject;
    if (type === 'run.queued' && run)
      return this.names.has(run.person) || run.sessionId === sessionId || run.agentId === agentId;
    // A fire holds its task even if no run came of it, or one that is somebody else's.
    if (fire) return this.#automations.has(fire.automationId);
    return type === 'workflow.triggered' && this.names.has(person);
  }

  #isTheirs(event: TrailEvent): boolean {
    if (event.type === 'automation.defined') return this.#automations.has(event.automation?.automationId);
    return this.names.has(event.person) || this.names.has(senderOf(event));
  }
}
