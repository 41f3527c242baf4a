import type { Artifact, RunContext } from '@onedoor/agent';
import { digestOf } from '@onedoor/contracts';
import mime from 'mime';
import type { HostCalls } from '../protocol.ts';
import type { Steps } from './steps.ts';

const STEP_NAME = 'onedoor.artifact';
const MAX_NAME_LENGTH = 100;

/** Each artifact is a step, so that one made inside a step that is not repeated is still listed. */
export async function makeArtifact(
  steps: Steps,
  host: HostCalls,
  file: Parameters<RunContext['artifact']>[0],
): Promise<Artifact> {
  const data = typeof file.data === 'string' ? Buffer.from(file.data) : file.data;
  const name = nameOf(file.name, file.mediaType);
  const stepId = `artifact/${digestOf(name + digestOf(data)).slice(0, 32)}`;
  const outcome = await steps.run({
    request: { stepId, kind: 'step', name: STEP_NAME, readOnly: true, idempotent: true, sensitive: false },
    work: () => host.storeArtifact({ name, data }),
    inner: true,
  });
  if (outcome.status !== 'done') throw new Error(outcome.reason);
  return outcome.value;
}

/** The name alone decides how the file is served, so it gets the extension of its type. */
function nameOf(given: string, mediaType: string | undefined): string {
  const name =
    given
      .toWellFormed()
      .replace(/[\p{Cc}/\\]/gu, '_')
      .replace(/^\.+$/, '')
      .slice(-MAX_NAME_LENGTH)
      .toWellFormed() || 'file';
  const extension = mediaType && !mime.getType(name) ? mime.getExtension(mediaType) : null;
  return extension ? `${name}.${extension}` : name;
}

/** The latest of each name. */
export function artifactsOf(steps: Steps): Artifact[] {
  return [
    ...new Map((steps.outputsNamed(STEP_NAME) as Artifact[]).map((artifact) => [artifact.name, artifact])).values(),
  ];
}

export function withLinks(response: string, artifacts: Artifact[]): string {
  const unlinked = artifacts.filter(({ url }) => !response.includes(url));
  if (unlinked.length === 0 || response.trimEnd().endsWith('NO_REPLY')) return response;
  const links = unlinked.map(({ name, url }) => `- [${name.replace(/[[\]<>*`]/g, '\\$&')}](${url})`);
  return `${response.trimEnd()}\n\n${links.join('\n')}`.trimStart();
}
