import { type Config, resolveDriver } from '@onedoor/config';
import { type Definition, type ModelSettings, messageOf } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import { probeModel } from '@onedoor/runner';
import type { Finding } from './platform-setup.ts';

const NO_SECRETS = { sign: () => '', set: async () => {}, get: async () => undefined };

/** Asks each model for one word. Agents that share a model and a key share the call. */
export function checkModels({ definitions, environment }: Config, log: Log | undefined): Promise<Finding[]> {
  const probes = new Map<string, Promise<string | undefined>>();
  const users: { id: string; owner?: string; definition: Definition }[] = [
    ...Object.entries(definitions.agents).map(([id, agent]) => ({ id, ...agent })),
    ...Object.entries(definitions.types).map(([id, definition]) => ({ id, definition })),
  ];

  async function check(subject: string, model: ModelSettings, owner: string | undefined): Promise<Finding> {
    if (/\$\{\s*owner\./.test(JSON.stringify(model)) && !(log && owner))
      return { subject, verdict: 'note', text: "not checked, since it uses an owner's secret that is not at hand" };
    try {
      const secrets = log?.secrets ?? NO_SECRETS;
      const { driver, credentials } = await resolveDriver({ baseDir: '', model }, owner ?? '', environment, secrets);
      const { model: resolved = model } = driver;
      const key = JSON.stringify(resolved);
      if (!probes.has(key)) probes.set(key, probeModel(resolved, credentials));
      const fault = await probes.get(key);
      return { subject, verdict: fault ? 'fault' : 'ok', text: fault ?? `${resolved.id} answers` };
    } catch (error) {
      return { subject, verdict: 'fault', text: messageOf(error) };
    }
  }

  return Promise.all(
    users.flatMap(({ id, owner, definition: { driver, desk } }) => [
      ...(driver.model ? [check(`Model of ${id}`, driver.model, owner)] : []),
      ...(desk?.driver.model && desk.driver.model !== driver.model
        ? [check(`Model of ${id}'s desk`, desk.driver.model, owner)]
        : []),
    ]),
  );
}
