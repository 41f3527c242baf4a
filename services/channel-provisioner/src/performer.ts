import type { Platforms, Rooms } from '@onedoor/contracts';
import { checkpointOf, type Database } from '@onedoor/db';
import { type Performer, untilDone } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Task } from './next-task.ts';
import type { Result, TaskOutcome } from './results.ts';
import type { ReviewEffect, RoomEffect } from './tables.ts';

const REVIEW_PAGE_AGENTS = 200;

export function newPerformer(
  db: Database,
  platforms: Platforms,
  logger: Logger,
): Performer<RoomEffect | ReviewEffect, Result> {
  // Each kind of task has its own rate limit, so each goes one at a time, beside the others.
  const lines = new Map<string, LimitFunction>();
  return {
    start(effect, context) {
      if (effect.kind === 'review') return untilDone(() => readPage(db, effect, context.position), context);
      const { task, row } = effect;
      const { platform, agentId, version } = row;
      const aborter = new AbortController();
      const work = async (): Promise<void> => {
        if (aborter.signal.aborted) return;
        const outcome = await perform(platforms(platform)?.rooms, task, aborter.signal);
        if (aborter.signal.aborted) return;
        const problem = 'cause' in outcome ? outcome.cause : 'problem' in outcome && outcome.problem;
        if (problem && problem !== row.problem) logger.warn({ agent: agentId, task: task.kind }, problem);
        context.finish({ kind: 'room', platform, agentId, version, task, outcome });
      };
      const lineName = `${platform} ${task.kind}`;
      const inLine = lines.get(lineName) ?? pLimit(1);
      lines.set(lineName, inLine);
      void inLine(work);
      return () => aborter.abort('superseded');
    },
  };
}

async function perform(rooms: Rooms | undefined, task: Task, signal: AbortSignal): Promise<TaskOutcome> {
  if (!rooms)
    return {
      kind: 'failed',
      cause: 'There is no token for this platform. Add its section to the config, or install the app.',
    };
  switch (task.kind) {
    case 'create':
      return rooms.create(task.name, task.wish, signal);
    case 'attach':
      return rooms.attach(task.existing, signal);
    case 'topic':
      return rooms.setTopic(task.room, task.topic, signal);
    case 'invite':
      return rooms.invite(task.room, task.people, signal, task.manager);
    case 'archive':
      return rooms.archive(task.room, signal);
  }
}

async function readPage(db: Database, { round, after }: ReviewEffect, position: number): Promise<Result | undefined> {
  if ((await checkpointOf(db, 'channel-provisioner')) < position) return undefined;
  const page = await db
    .selectFrom('provisioner_agents')
    .select('key')
    .where('key', '>', after)
    .orderBy('key')
    .limit(REVIEW_PAGE_AGENTS)
    .execute();
  return { kind: 'review', round, agentIds: page.map(({ key }) => key) };
}
