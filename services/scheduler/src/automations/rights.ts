import { firesFrom, nextFire } from '@onedoor/config';
import {
  type Actor,
  type AutomationFacts,
  type AutomationRow,
  isAdmin,
  nameOfActor,
  PERSON_ROOM_PREFIX,
  type Refusal,
  refuse,
  type SchedulerCommandOf,
  type Target,
} from '@onedoor/contracts';
import { settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { authors } from './tables.ts';

// What an author may ask of an automation, and whose rights it then has.

const MAX_PER_PERSON = 100;
const MIN_CHAT_INTERVAL_MS = 60_000;

type Put = SchedulerCommandOf<'automation.put'>;

export function refusalOf({ by, plan }: Put, old: AutomationRow | undefined, decision: Decision): Refusal | undefined {
  const [firstMs, secondMs = Infinity] = firesFrom(plan.schedule, nextFire(plan.schedule, decision.nowMs), 2);
  if (firstMs === undefined) return refuse('invalid', 'That time has passed. Name one in the future.');
  if (by.kind === 'asker' && secondMs - firstMs < MIN_CHAT_INTERVAL_MS)
    return refuse('invalid', 'An automation that is made in a chat fires once a minute at most.');
  if (by.kind === 'app' && plan.to.some((target) => typeof target !== 'string'))
    return refuse('forbidden', 'An application may send only to "owner" and to "room", the agent\'s own.');
  if (by.kind === 'asker' && !by.insider && !plan.to.every((target) => isWhereAsked(by, target)))
    return refuse('forbidden', 'This person may have it sent only to where they asked.');
  const author = nameOfActor(by);
  const limited = (by.kind === 'person' || by.kind === 'asker') && old?.author !== author;
  if (limited && (decision.get(authors, author)?.automations ?? 0) >= MAX_PER_PERSON)
    return refuse('limit_reached', `One person can have ${MAX_PER_PERSON} automations. Delete one first.`);
  return undefined;
}

function isWhereAsked(by: Actor, target: Target): boolean {
  if (by.kind !== 'asker' || typeof target === 'string') return false;
  return target.platform === by.to?.platform && target.room === by.to.room;
}

type Authorship = Pick<AutomationFacts, 'author' | 'as' | 'postsAs' | 'private' | 'conversation'>;

export function authorship(by: Actor, to: Target[], decision: Decision): Authorship {
  const author = nameOfActor(by);
  if (by.kind === 'operator' || by.kind === 'app') return { author, as: by };
  const isAuthor = (target: Target): boolean =>
    (typeof target !== 'string' && target.room === PERSON_ROOM_PREFIX + author) ||
    (by.kind === 'asker' && by.private && isWhereAsked(by, target));
  const alone = to.every(isAuthor);
  if (by.kind === 'person')
    return { author, as: by, private: alone, postsAs: isAdmin(by, settingsOf(decision)) ? undefined : author };
  const as = { kind: 'asker', runId: by.runId } as const;
  return {
    author,
    as,
    private: alone,
    postsAs: alone || !by.insider ? undefined : author,
    conversation: by.conversation,
  };
}
