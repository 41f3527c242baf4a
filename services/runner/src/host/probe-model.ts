import type { ModelSettings } from '@onedoor/contracts';
import { Redactor } from './redactor.ts';

/** Why a model does not answer, if it does not. Its libraries load only now, since the host has no other use for them. */
export async function probeModel(settings: ModelSettings, credentials: string[]): Promise<string | undefined> {
  const redactor = new Redactor();
  for (const credential of credentials) redactor.add(credential);
  const { faultOfModel } = await import('../drivers/model/probe.ts');
  return redactor.clean(await faultOfModel(settings));
}
