import { dirname, resolve } from 'node:path';
import { type Config, DEFAULT_CONFIG_FILE, loadConfig, readEnvironment } from '@onedoor/config';
import { messageOf } from '@onedoor/contracts';
import type { ClientOptions } from '../client.ts';
import { print } from '../output.ts';
import { checkModels } from '../setup/check-models.ts';
import { checkServers } from '../setup/check-servers.ts';
import type { Finding } from '../setup/platform-setup.ts';
import { PLATFORM_SETUPS } from '../setup/platforms.ts';
import { DEFAULT_DATA_DIR } from '../system/service-names.ts';

const MARKS = { ok: 'ok   ', note: 'note ', fault: 'FAULT' };

export async function doctor(options: ClientOptions & { config?: string }): Promise<void> {
  const { config, finding } = checkConfig(options.config);
  const environment = readEnvironment(dirname(resolve(options.config ?? DEFAULT_CONFIG_FILE)));
  const { findings: servers, log } = await checkServers(resolve(options.data ?? DEFAULT_DATA_DIR), environment);
  const checks = config
    ? [...Object.values(PLATFORM_SETUPS).map((setup) => setup.check(config, log)), checkModels(config, log)]
    : [];
  const findings = [finding, ...servers, ...(await Promise.all(checks).finally(() => log?.close())).flat()];

  for (const { verdict, subject, text } of findings)
    print(`${MARKS[verdict]} ${subject}: ${text.replaceAll('\n', '\n      ')}`);
  if (findings.some(({ verdict }) => verdict === 'fault')) process.exitCode = 1;
}

function checkConfig(file: string | undefined): { config?: Config; finding: Finding } {
  const subject = 'Config';
  try {
    const config = loadConfig({ file, runsAgents: true });
    const text = config.file ?? `there is no ${DEFAULT_CONFIG_FILE}. "onedoor init" writes one`;
    return { config, finding: { subject, verdict: config.file ? 'ok' : 'note', text } };
  } catch (error) {
    const text = `${messageOf(error)}\nTokens and models are checked once this is put right.`;
    return { finding: { subject, verdict: 'fault', text } };
  }
}
