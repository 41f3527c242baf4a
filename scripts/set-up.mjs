// Installs and builds whatever is missing or stale. It runs before anything is installed, so it needs only Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const STAMP = 'node_modules/.onedoor-installed';

function run(command, args, env = {}) {
  const { status, error, stdout, stderr } = spawnSync(command, args, {
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 28,
  });
  if (status === 0) return;
  process.stderr.write(
    `${stdout ?? ''}${stderr ?? ''}\n"${command} ${args.join(' ')}" failed. ${error?.message ?? ''}\n`,
  );
  process.exit(1);
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Onedoor needs Node 20.19 or later, and this is ${process.versions.node}. Install a newer one.`);
  process.exit(1);
}

const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== wanted) {
  console.error('Installing packages…');
  // No scripts: `prepare` would build what turbo is about to.
  run('npm', [
    'install',
    '--no-save',
    '--ignore-scripts',
    '--include=dev',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
  writeFileSync(STAMP, wanted);
}
run('node_modules/.bin/turbo', ['run', 'bundle', 'console'], { TURBO_TELEMETRY_DISABLED: '1' });
