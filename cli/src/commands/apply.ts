import { DEFAULT_CONFIG_FILE, loadConfig, sealCredentials } from '@onedoor/config';
import { listOverridden } from '@onedoor/db';
import { type ClientOptions, withClient } from '../client.ts';
import { print, remark } from '../output.ts';

const OVERRIDES_SHOWN = 20;

export function apply(options: ClientOptions & { config?: string; dryRun?: boolean }): Promise<void> {
  const dryRun = options.dryRun ?? false;
  return withClient(options, async ({ log, db, up, submit }) => {
    // Named, so that a missing file is an error: applying no file would disable every agent.
    const config = loadConfig({
      file: options.config ?? up?.configFile ?? DEFAULT_CONFIG_FILE,
      runsAgents: false,
      secrets: [],
    });
    const definitions = await sealCredentials(config.definitions, log.secrets);
    const { changes } = await submit<{ changes: string[] }>('coordinator', {
      type: 'config.apply',
      definitions,
      dryRun,
    });
    print(
      changes.length === 0 ? 'Nothing to change.' : `${dryRun ? 'Would apply' : 'Applied'}:\n  ${changes.join('\n  ')}`,
    );
    for (const { automationId: id, enabledByHand, enabledInFile, edited } of await listOverridden(
      db,
      OVERRIDES_SHOWN,
    )) {
      // The scheduler may not have taken this file in yet.
      if (!edited && enabledByHand === (definitions.automations?.[id]?.enabled ?? enabledInFile)) continue;
      const state = edited ? 'edited' : enabledByHand ? 'enabled' : 'disabled';
      remark(`${id} differs from the file: it was ${state} by hand. "onedoor automations revert ${id}" undoes that.`);
    }
  });
}
