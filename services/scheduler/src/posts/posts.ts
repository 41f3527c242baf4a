import { PERSON_ROOM_PREFIX, type Place, POST_ID_PREFIX, type Target } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';
import { authorOf, knownAgents, ownRooms, settingsOf } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import type { PostFacts } from '../events.ts';
import type { Listeners } from '../jobs/jobs.ts';

// A post is a delivery whose room must first be looked up: by its name, or to see that a person may post there.

export type PostRow = PostFacts & { text?: string };
export type LocateEffect = { kind: 'locate'; post: PostRow };
export type LocateResult = { kind: 'locate'; postId: string } & ({ room: string } | { cause: string });

export const posts: Table<PostRow, LocateEffect> = {
  name: 'posts',
  effect: (post) => ({ id: 'locate', kind: 'locate', post }),
};

export const postEvolvers = {
  'post.requested': ({ post, content }, rows) => rows.put(posts, post.postId, { ...post, ...content }),
  'post.closed': ({ postId }, rows) => rows.delete(posts, postId),
  // The outbox takes it from here.
  'delivery.requested': () => {},
} satisfies SliceEvolvers;

export type Sending = Pick<PostFacts, 'source' | 'agentId' | 'runId' | 'postsAs'>;

function isPerson({ room }: Place): boolean {
  return room.includes('@');
}

/** A direct message to a person, on the first platform that is connected. */
export function placesOfPerson(decision: Decision, email: string): Place[] {
  const platforms = settingsOf(decision)?.platforms ?? [];
  return platforms.slice(0, 1).map((platform) => ({ platform, room: PERSON_ROOM_PREFIX + email }));
}

function placesOf(decision: Decision, target: Target, agentId: string | undefined): Place[] {
  if (typeof target !== 'string') return [target];
  const agent = agentId === undefined ? undefined : decision.get(knownAgents, agentId);
  const rooms = Object.entries((agent && decision.get(ownRooms, agent.agentId)) ?? {}).map(([platform, room]) => ({
    platform,
    room,
  }));
  if (target === 'room' && rooms.length > 0) return rooms;
  // An agent that has no room yet reports to its owner.
  return agent ? placesOfPerson(decision, agent.owner) : [];
}

/** Sends Markdown to each destination once, in the agent's name. */
export function post(decision: Decision, targets: Target[], text: string, sending: Sending): void {
  const author = sending.agentId === undefined ? undefined : authorOf(decision, sending.agentId);
  const places = targets.flatMap((target) => placesOf(decision, target, sending.agentId));
  for (const to of new Map(places.map((place) => [JSON.stringify(place), place])).values()) {
    const facts = { ...sending, postId: decision.newId(POST_ID_PREFIX), author, to };
    if (isPerson(to) || (!sending.postsAs && !to.room.startsWith('#'))) deliver(decision, { ...facts, text });
    else decision.emit({ type: 'post.requested', post: facts, content: { text } });
  }
}

function deliver(decision: Decision, { postId: deliveryId, runId, source, to, author, text = '' }: PostRow): void {
  decision.emit({ type: 'delivery.requested', deliveryId, runId, source, to, author, content: { text } });
}

export function takeLocation(result: LocateResult, decision: Decision, listeners: Listeners): void {
  const row = decision.get(posts, result.postId);
  if (!row) return;
  decision.emit({ type: 'post.closed', postId: row.postId });
  const { source } = row;
  if ('room' in result) deliver(decision, { ...row, to: { ...row.to, room: result.room } });
  else listeners[source.kind]?.onUndelivered?.(source, result.cause, decision);
}
