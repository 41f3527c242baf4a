import type {
  AutomationFacts,
  Destination,
  FireFacts,
  NoteFacts,
  Place,
  RunFacts,
  Said,
  Source,
} from '@onedoor/contracts';

/** The fields by which events of any service name a piece of work, at their top level or one below. */
const WORK_FIELDS = [
  'executionId',
  'jobId',
  'fireId',
  'watchId',
  'approvalId',
  'postId',
  'deliveryId',
  'retriedAs',
] as const;

interface Naming extends Partial<Record<(typeof WORK_FIELDS)[number], string>> {
  runId?: string;
  partId?: string;
  source?: Source;
  asker?: { runId: string };
  origin?: { to?: Destination };
}

/** The fields that erasure reads, of any service's event. */
export interface TrailEvent extends Naming {
  type: string;
  atMs: number;
  person?: string;
  email?: string;
  place?: Place;
  sender?: string;
  thread?: string;
  stepId?: string;
  name?: string;
  validUntilMs?: number;
  run?: RunFacts;
  note?: NoteFacts;
  fire?: FireFacts;
  automationId?: string;
  automation?: AutomationFacts;
  content?: Naming &
    Partial<Said> & {
      input?: { messageId?: string };
      output?: unknown;
      name?: string;
      earlier?: string;
      digest?: string;
    };
}

/** Follows text from one piece of work to the next: from a run to its delivery, from an execution to its runs. */
export class Trail {
  readonly ids: Set<string>;

  constructor(ids: Iterable<string>) {
    this.ids = new Set(ids);
  }

  /** Whether the event is on the trail. If so, the work that it names is too. */
  follow(event: TrailEvent, begins = false): boolean {
    const { runs, others } = namedBy(event);
    const { run } = event;
    // A run joins only through what started it, so that no other person's message is ever drawn in.
    const starters = run ? [run.parent?.runId, ...idsIn(run.job ?? {})] : others;
    if (!begins && ![...runs, ...starters].some((id) => id !== undefined && this.ids.has(id))) return false;
    for (const id of run ? [...runs, ...others] : others) if (id !== undefined) this.ids.add(id);
    return true;
  }
}

type Ids = (string | undefined)[];

function namedBy(event: TrailEvent): { runs: Ids; others: Ids } {
  const { type, run, place, content, ...rest } = event;
  if (run) {
    const others = run.job ? idsIn(run.job) : [messageOf(run.to, run.to?.after), ...uploadsOf(run, content?.files)];
    return { runs: [run.runId], others };
  }
  if (type === 'file.uploaded') return { runs: [], others: [`${event.person} ${content?.digest}`] };
  // An errand's content is a command.
  const parts: Naming[] = [event, ...Object.values(rest), type === 'errand.requested' && content].filter(isObject);
  return {
    runs: parts.map((part) => part.runId ?? part.asker?.runId),
    others: [...parts.flatMap(idsIn), messageOf(place, content?.input?.messageId)],
  };
}

function idsIn(part: Naming): Ids {
  const { partId, source, origin } = part;
  return [
    ...WORK_FIELDS.map((field) => part[field]),
    partId?.split('.')[0],
    // An automation's fires have nothing of each other's.
    source?.kind === 'automation' ? undefined : source?.id,
    messageOf(origin?.to, origin?.to?.after),
  ];
}

/** Under each name that the caller can have had. Somebody else's upload of the same bytes is their own. */
function uploadsOf({ person, app }: RunFacts, files: Said['files'] = []): Ids {
  const uploaders = [person, app ? `app:${app}` : 'operator'];
  return files.flatMap((file) => ('digest' in file ? uploaders.map((name) => `${name} ${file.digest}`) : []));
}

function messageOf(place: Place | undefined, messageId: string | undefined): string | undefined {
  return place && messageId && `${place.platform}:${place.room}:${messageId}`;
}

function isObject(value: unknown): value is Naming {
  return typeof value === 'object' && value !== null;
}

export function senderOf({ place, sender }: TrailEvent): string | undefined {
  return place && sender && `${place.platform}:${sender}`;
}
