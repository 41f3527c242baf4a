export interface Distribution {
  family: 'debian' | 'ubuntu';
  codename: string;
}

export interface AptSource {
  uri: string;
  suite: string;
}

/** Undefined for a system that is neither Debian, Ubuntu nor derived from them. */
export function parseDistribution(osRelease: string): Distribution | undefined {
  const field = (name: string): string => new RegExp(`^${name}="?([^"\n]*)`, 'm').exec(osRelease)?.[1] ?? '';
  const ids = `${field('ID')} ${field('ID_LIKE')}`.split(' ');
  const family = (['ubuntu', 'debian'] as const).find((id) => ids.includes(id));
  return family && { family, codename: field(`${family.toUpperCase()}_CODENAME`) || field('VERSION_CODENAME') };
}

/**
 * The distribution's own sources, its main mirror first, out of lines of `URI SUITE COMPONENT`.
 * Third parties reuse the codename as their suite, but publish no `-updates`.
 */
export function ownSources(targets: string, { family, codename }: Distribution): AptSource[] {
  const sources = [...new Set(targets.split('\n'))].flatMap((line) => {
    const [uri, suite, component] = line.split(' ');
    return uri && suite && component === 'main' ? [{ uri, suite }] : [];
  });
  const mirror =
    sources.find(({ suite }) => suite.endsWith('-updates')) ??
    sources.find(({ uri, suite }) => suite === codename && uri.endsWith(`/${family}/`)) ??
    sources.find(({ suite }) => suite === codename);
  if (!mirror) return [];
  const fixes = sources.filter(({ suite }) => suite === `${codename}-updates` || suite === `${codename}-security`);
  return [{ uri: mirror.uri, suite: codename }, ...fixes];
}

export function sourceList(sources: AptSource[], { family }: Distribution, architecture: string): string {
  const options = `arch=${architecture} target=Packages signed-by=/usr/share/keyrings/${family}-archive-keyring.gpg`;
  const components = family === 'ubuntu' ? 'main universe' : 'main';
  return sources.map(({ uri, suite }) => `deb [${options}] ${uri} ${suite} ${components}\n`).join('');
}

/** The shared libraries in a simulated install, less the C library and those of Perl and the JIT compiler. */
export function lackingLibraries(simulation: string): string[] {
  const names = simulation.match(/(?<=^Inst )(lib|zlib)\S+/gm) ?? [];
  return names.filter((name) => !/^lib(c6|c-|llvm|z3)|perl/.test(name));
}
