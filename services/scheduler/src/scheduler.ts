import type { Platforms, RunningService } from '@onedoor/contracts';
import { type Foundation, type Performer, startProcessor } from '@onedoor/log';
import type { JobEffect } from './jobs/jobs.ts';
import { Submitter } from './jobs/submitter.ts';
import { locate } from './posts/locate.ts';
import type { LocateEffect } from './posts/posts.ts';
import { type Result, schedulerRules } from './rules.ts';

export function startScheduler(foundation: Foundation, platforms: Platforms): RunningService {
  return startProcessor(foundation, schedulerRules, (): Performer<JobEffect | LocateEffect, Result> => {
    const submitter = new Submitter(foundation.log);
    return {
      start: (effect, context) =>
        effect.kind === 'job' ? submitter.add(effect.job, context.finish) : locate(platforms, effect.post, context),
    };
  });
}
