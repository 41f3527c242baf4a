import type { RunContext } from '@onedoor/agent';
import { type Driver as DriverSettings, isPermanent, messageOf } from '@onedoor/contracts';
import { guideDriver } from '../drivers/guide.ts';
import { moduleDriver } from '../drivers/module.ts';
import type { Ending, HostCalls, Job } from '../protocol.ts';
import { artifactsOf, makeArtifact, withLinks } from './artifacts.ts';
import type { Driver, Execution } from './execution.ts';
import { PreviewQueue } from './preview-queue.ts';
import { Steps } from './steps.ts';

/** The coordinator knows that a run has left plan mode by this step. */
const PLAN_STEP = 'plan';

const previews = new PreviewQueue();

/** The heavy ones load on first use. */
async function driverFor(settings: DriverSettings): Promise<Driver> {
  if (settings.module) return moduleDriver;
  if (settings.model) return (await import('../drivers/model/model.ts')).modelDriver;
  if (settings.a2a) return (await import('../drivers/remote/a2a/a2a.ts')).a2aDriver(settings.a2a);
  if (settings.agui) return (await import('../drivers/remote/agui/agui.ts')).aguiDriver(settings.agui);
  return guideDriver;
}

export async function execute(job: Job, host: HostCalls, aborter: AbortController): Promise<Ending> {
  const steps = new Steps(job, host);
  let ending: Ending;
  try {
    const response = await answer(job, host, steps, aborter);
    await steps.settle();
    const artifacts = artifactsOf(steps);
    ending = {
      kind: 'answered',
      response: withLinks(response, artifacts),
      artifacts: artifacts.length > 0 ? artifacts : undefined,
    };
  } catch (error) {
    await steps.settle();
    ending = { kind: 'failed', error: messageOf(error), permanent: isPermanent(error) };
  }
  previews.forget(host);
  return steps.parked ? { kind: 'parked' } : ending;
}

async function answer(job: Job, host: HostCalls, steps: Steps, aborter: AbortController): Promise<string> {
  const { runId, sessionId, headless, mode } = job.run;
  const context: RunContext = {
    runId,
    sessionId,
    headless,
    agent: job.agent,
    sender: job.sender,
    signal: aborter.signal,
    secret: (name) => host.secret(String(name)),
    artifact: (file) => makeArtifact(steps, host, file),
  };
  const phase = (planning: boolean, plan?: string): Execution => ({
    job,
    host,
    steps,
    context,
    planning,
    plan,
    stepId: (name) => (planning ? `planning/${name}` : name),
    openPreview() {
      let afresh = true;
      return (text) => {
        if (text === '') return;
        previews.write(host, { text, afresh });
        afresh = false;
      };
    },
  });

  const driver = await driverFor(job.definition.driver);
  if (mode === 'auto') return driver(phase(false));
  const approved = steps.find(PLAN_STEP);
  if (approved) return driver(phase(false, String(approved.input)));
  const plan = await driver(phase(true));
  if (!headless && plan.trim() !== '') await steps.askPerson(PLAN_STEP, 'plan', plan);
  return plan;
}
