import { existsSync } from 'node:fs';
import { cp, mkdtemp, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { output, ROOT } from './support/tools.ts';

const AGENT = `import { defineTool, type Turn, z } from 'onedoor/agent';
export const twice = defineTool({ description: 'Doubles.', inputSchema: z.object({ n: z.number() }), execute: ({ n }) => 2 * n });
export default (turn: Turn): string => {
  // @ts-expect-error Without the types this would pass.
  void turn.nothing;
  return 'Installed, and heard ' + turn.text;
};`;
const INSTALL_TIMEOUT_MS = 480_000;
// What npm tells the scripts that it runs would point these commands back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(config_local_prefix|package|lifecycle)|NODE_ENV|VITEST)/.test(name),
  ),
);

const work = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
afterAll(() => rm(work, { recursive: true, force: true }), 120_000);

async function install(name, what) {
  const prefix = join(work, name);
  const flags = ['--prefer-offline', '--no-audit', '--no-fund', '--allow-git=root'];
  await output('npm', ['install', '--prefix', prefix, ...flags, what], { cwd: work, env });
  return prefix;
}

/** From a copy of the files as they are now, since packing rebuilds dist/ under the other tests. */
const installed = {};
beforeAll(async () => {
  const cwd = join(work, 'source');
  const files = await output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name))))
    await cp(join(ROOT, file), join(cwd, file));
  const asTester = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Test']])
    await output('git', [...asTester, ...args], { cwd });

  await symlink(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const tarball = (await output('npm', ['pack', '--silent'], { cwd, env })).trim().split('\n').at(-1);
  [installed['a tarball'], installed['a git URL']] = await Promise.all([
    install('packed', join(cwd, tarball)),
    install('cloned', `git+file://${cwd}`),
  ]);
}, INSTALL_TIMEOUT_MS);

test.each(['a tarball', 'a git URL'])(
  'installed from %s, it answers, serves the console and has its types',
  async (from) => {
    const onedoor = await startOnedoor({
      start: false,
      config: { agents: { typed: { owner: ANN, module: './typed.mts' } } },
      files: { 'typed.mts': AGENT },
    });
    await symlink(join(installed[from], 'node_modules'), join(onedoor.dir, 'node_modules'));
    const program = join(installed[from], 'node_modules/.bin/onedoor');
    const up = onedoor.spawn(['up', '--port', String(onedoor.port)], { program });
    await waitFor(() => up.stdout.includes('is ready'), 60_000);
    expect(await onedoor.replies(await onedoor.mention('hello'))).toEqual(['Installed, and heard hello']);

    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(onedoor.url)).text());
    expect((await fetch(new URL(script, onedoor.url))).headers.get('content-type')).toContain('javascript');
    const check = ['--noEmit', '--strict', '--module', 'nodenext', 'typed.mts'];
    expect(await output(join(ROOT, 'node_modules/.bin/tsc'), check, { cwd: onedoor.dir })).toBe('');
  },
);

test('the package holds its licence and no sources, and depends on just what it imports', async () => {
  const folder = join(installed['a tarball'], 'node_modules/onedoor');
  expect(await readdir(folder)).toEqual(expect.arrayContaining(['LICENSE', 'CHANGELOG.md', 'dist']));
  expect(await readdir(folder)).not.toContain('libs');

  expect(await readFile(join(folder, 'dist/third-party-licences.txt'), 'utf8')).toMatch(/^kysely\s+The MIT License/);

  // The types of `onedoor/agent` import zod, whose code is in the bundle.
  const imported = new Set(['zod']);
  for (const name of (await readdir(join(folder, 'dist'))).filter((file) => file.endsWith('.js'))) {
    const code = await readFile(join(folder, 'dist', name), 'utf8');
    for (const [, specifier] of code.matchAll(
      /(?:^import (?:.* from )?|\bimport\(|\bcreateRequire\(import\.meta\.url\)\()"((?:@[\w-]+\/)?\w[\w:.-]*)/gm,
    ))
      if (!isBuiltin(specifier)) imported.add(specifier);
  }
  const { dependencies } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  expect([...imported].sort()).toEqual(Object.keys(dependencies).sort());
});
