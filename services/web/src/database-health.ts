import { type Health, messageOf, type RunningService } from '@onedoor/contracts';
import { type Database, findSettings } from '@onedoor/db';

const CHECK_INTERVAL_MS = 2000;
const RECHECK_MS = 100;

/** The API can answer only while it can read. */
export function watchDatabase(db: Database): RunningService {
  let health: Health = { ready: false, state: 'starting' };
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const check = async (): Promise<void> => {
    health = await findSettings(db).then(
      () => ({ ready: true, state: 'up' }),
      (error) => ({ ready: false, state: `down: ${messageOf(error)}` }),
    );
    if (!stopped) timer = setTimeout(check, health.ready ? CHECK_INTERVAL_MS : RECHECK_MS);
  };
  void check();
  return {
    health: () => health,
    async stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
