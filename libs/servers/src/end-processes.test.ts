import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { endProcesses, roleOf } from './end-processes.ts';

test("another user's process is never taken for ours", () => {
  const signature = { uid: 1000, main: /^server/ };
  expect(roleOf({ pid: 7, uid: 1000, title: 'server' }, signature)).toBe('main');
  expect(roleOf({ pid: 7, uid: 1001, title: 'server' }, signature)).toBeUndefined();
});

test('a server that will not shut down is killed after the grace', async () => {
  const tag = randomUUID();
  const script = "process.on('SIGINT', () => {}); setInterval(() => {}, 1000); console.log()";
  const stubborn = spawn(process.execPath, ['-e', script, tag]);
  onTestFinished(() => void stubborn.kill('SIGKILL'));
  await once(stubborn.stdout, 'data');
  const exited = once(stubborn, 'exit');
  await endProcesses({ uid: process.getuid(), main: new RegExp(tag) }, 200);
  expect(await exited).toEqual([null, 'SIGKILL']);
});
