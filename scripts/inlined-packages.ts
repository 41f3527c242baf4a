import { readFileSync } from 'node:fs';
import type { Plugin } from 'rolldown';

/**
 * These are hundreds of small modules, and loading them one by one took a third of every start. What speaks to the
 * network stays outside the bundle, so that its fixes can be installed without a release of ours.
 */
const INLINED = ['kysely', 'zod', 'yaml', 'mime', 'fastify-type-provider-zod', '@fastify/error'];

export function isInlined(id: string): boolean {
  return INLINED.some((name) => id === name || id.startsWith(`${name}/`));
}

export const inlinedLicences: Plugin = {
  name: 'inlined-licences',
  generateBundle() {
    const notices = INLINED.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);
    this.emitFile({ type: 'asset', fileName: 'third-party-licences.txt', source: notices.join('\n\n') });
  },
};
