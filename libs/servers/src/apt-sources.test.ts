import { expect, test } from 'vitest';
import { lackingLibraries, ownSources, parseDistribution } from './apt-sources.ts';

const debian = { family: 'debian', codename: 'bookworm' };

test('a derivative counts as the release that it is built on', () => {
  expect(parseDistribution('ID=debian\nVERSION_CODENAME=bookworm\n')).toEqual(debian);
  const mint = 'ID=linuxmint\nID_LIKE="ubuntu debian"\nVERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble\n';
  expect(parseDistribution(mint)).toEqual({ family: 'ubuntu', codename: 'noble' });
  expect(parseDistribution('ID=fedora\n')).toBeUndefined();
});

test("a vendor's source is not taken for the mirror", () => {
  const targets = [
    'https://vendor.example/ bookworm main',
    'http://fixes.example/ bookworm-security main',
    'http://mirror.example/debian/ bookworm main',
    'http://mirror.example/debian/ bookworm contrib',
  ];
  expect(ownSources(targets.join('\n'), debian)).toEqual([
    { uri: 'http://mirror.example/debian/', suite: 'bookworm' },
    { uri: 'http://fixes.example/', suite: 'bookworm-security' },
  ]);
  expect(ownSources('', debian)).toEqual([]);
});

test('only the libraries that the server loads are downloaded', () => {
  const names = ['libjson-perl', 'libc6', 'libc-l10n', 'locales', 'libllvm14', 'libz3-4', 'libicu72', 'libpq5'];
  const simulation = names.map((name) => `Inst ${name} (1.0)\nConf ${name} (1.0)\n`).join('');
  expect(lackingLibraries(simulation)).toEqual(['libicu72', 'libpq5']);
});
