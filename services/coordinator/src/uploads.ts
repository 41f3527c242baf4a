import type { CommandOf } from '@onedoor/contracts';
import type { Decision, SliceEvolvers } from './decision.ts';

// An upload is recorded so that erasure and retention find it, even if it is never attached to a run.

export const uploadEvolvers = { 'file.uploaded': () => {} } satisfies SliceEvolvers;

export function recordUpload({ person, digest, bytes }: CommandOf<'file.upload'>, decision: Decision): undefined {
  decision.emit({ type: 'file.uploaded', person, bytes, content: { digest } });
}
