import { DEFAULT_CONFIG_FILE, loadConfig, sealCredentials } from '@onedoor/config';
import { type ClientOptions, withClient } from '../client.ts';
import { print } from '../output.ts';

export function apply(options: ClientOptions & { config?: string; dryRun?: boolean }): Promise<void> {
  const dryRun = options.dryRun ?? false;
  return withClient(options, async ({ log, up, submit }) => {
    // Named, so that a missing file is an error: applying no file would disable every agent.
    const config = loadConfig({ file: options.config ?? up?.configFile ?? DEFAULT_CONFIG_FILE, runsAgents: false });
    const definitions = await sealCredentials(config.definitions, log.secrets);
    const { changes } = await submit<{ changes: string[] }>('coordinator', {
      type: 'config.apply',
      definitions,
      dryRun,
    });
    print(
      changes.length === 0 ? 'Nothing to change.' : `${dryRun ? 'Would apply' : 'Applied'}:\n  ${changes.join('\n  ')}`,
    );
  });
}
