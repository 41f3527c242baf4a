import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/onedoor.js', import.meta.url));

/** Runs the built CLI. It inherits only what it needs to find programs, so no credential of this machine reaches it. */
export function spawnCli(args, { cwd, program = CLI, env = {}, input = '', onOutput = (_text) => {} }) {
  const { PATH, HOME, XDG_CACHE_HOME, TMPDIR } = process.env;
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    env: { PATH, HOME, XDG_CACHE_HOME, TMPDIR, ...env },
  });
  const running = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    code: undefined,
    // Not 'close': a process that was killed may leave children that hold its pipes.
    exited: once(child, 'exit').then(([code, signal]) => (running.code = code ?? signal)),
    closed: once(child, 'close').then(() => running),
    signal: (name) => child.kill(name),
    async stop(name = 'SIGTERM') {
      child.kill(name);
      child.kill('SIGCONT');
      return running.exited;
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      running[stream] += text;
      onOutput(text);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return running;
}

/** Those that fetch and browsers refuse, and then each that is handed out, since its owner may not listen yet. */
const taken = new Set([5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10_080]);

/** Each worker has ports of its own, since it cannot know which ones the others have handed out. */
const LANES = 5;
const LANE = Number(process.env.VITEST_POOL_ID ?? 0) % LANES;

/** Below the range of outgoing connections, so that none of those takes it while its owner restarts. */
export async function freePort() {
  for (;;) {
    const port = 5000 + LANES * Math.floor(Math.random() * (9000 / LANES)) + LANE;
    if (taken.has(port)) continue;
    taken.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => undefined)) {
      await new Promise((closed) => server.close(closed));
      return port;
    }
  }
}
