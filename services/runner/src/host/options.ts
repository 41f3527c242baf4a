import type { Environment } from '@onedoor/config';
import type { Platforms } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import type { Log } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import type { SystemState } from '../protocol.ts';

export interface RunnerOptions {
  log: Log;
  db: Database;
  logger: Logger;
  platforms: Platforms;
  /** The built entry point of a worker. */
  workerPath: string;
  workerEnvironment(): Environment;
  describe(): Pick<SystemState, 'configFile' | 'url' | 'platforms'>;
}
