import { JetStreamApiCodes, JetStreamApiError, type JetStreamManager, type StreamInfo } from '@nats-io/jetstream';
import { OnedoorError } from '@onedoor/contracts';

/** This stream exists only while the log is being written anew. Its description says how far that has got. */
export const REWRITE = 'REWRITE';
export type RewriteStage = 'importing' | 'copying' | 'copied';

export async function findStream(manager: JetStreamManager, name: string): Promise<StreamInfo | undefined> {
  try {
    return await manager.streams.info(name);
  } catch (error) {
    if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound) return undefined;
    throw error;
  }
}

export async function dropStream(manager: JetStreamManager, name: string): Promise<void> {
  if (await findStream(manager, name)) await manager.streams.delete(name);
}

export async function stageOfRewrite(manager: JetStreamManager): Promise<RewriteStage | undefined> {
  return (await findStream(manager, REWRITE))?.config.description as RewriteStage | undefined;
}

/** Nothing may use, or create again, a log that is half written. */
export async function refuseHalfWritten(manager: JetStreamManager, tolerated: RewriteStage[] = []): Promise<void> {
  const stage = await stageOfRewrite(manager);
  if (!stage || tolerated.includes(stage)) return;
  const command = stage === 'importing' ? 'import' : 'compact';
  const message = `"onedoor ${command}" is running, or was interrupted. Nothing is lost: wait for it, or run it again.`;
  throw new OnedoorError('log.half_written', message);
}
