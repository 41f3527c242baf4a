import type { Platforms, RunningService } from '@onedoor/contracts';
import { type Foundation, type Performer, startProcessor } from '@onedoor/log';
import type { JobEffect } from './jobs/jobs.ts';
import { Submitter } from './jobs/submitter.ts';
import { locate } from './posts/locate.ts';
import type { LocateEffect } from './posts/posts.ts';
import { type Result, schedulerRules } from './rules.ts';
import { type ErrandEffect, runErrand } from './workflows/errands.ts';

export function startScheduler(foundation: Foundation, platforms: Platforms): RunningService {
  return startProcessor(foundation, schedulerRules, (): Performer<ErrandEffect | JobEffect | LocateEffect, Result> => {
    const submitter = new Submitter(foundation.log);
    return {
      start(effect, context) {
        if (effect.kind === 'errand') return runErrand(foundation.log, effect, context.finish);
        return effect.kind === 'job'
          ? submitter.add(effect.job, context.finish)
          : locate(platforms, effect.post, context);
      },
    };
  });
}
