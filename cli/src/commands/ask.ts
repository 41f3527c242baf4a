import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { createInterface } from 'node:readline/promises';
import {
  type ApprovalRow,
  MAX_FILE_BYTES,
  MAX_REQUEST_BYTES,
  NO_PROGRESS,
  OnedoorError,
  type Preview,
  type RunRow,
  runnerSubjects,
  type StoredFile,
  withPreview,
} from '@onedoor/contracts';
import { approvalsOfRun, findSettledRun } from '@onedoor/db';
import { RowWatcher } from '@onedoor/log';
import mime from 'mime';
import { type Client, type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { printable, remark } from '../output.ts';
import { describeApproval } from './approvals.ts';

const WAITING_EXIT_CODE = 2;

interface AskOptions extends ClientOptions {
  agent?: string;
  conversation?: string;
  plan?: boolean;
  attach?: string[];
}

export function ask(text: string, options: AskOptions): Promise<void> {
  if (text.trim() === '' || Buffer.byteLength(text) > MAX_REQUEST_BYTES) {
    throw new OnedoorError(
      'cli.bad_text',
      'Give a message of up to 1 MB, in quotes. Larger text goes in a file, with --attach.',
    );
  }
  return withClient(options, async (client) => {
    const { runId } = await client.submit<{ runId: string }>('coordinator', {
      type: 'run.start',
      caller: OPERATOR,
      agentId: options.agent,
      conversationKey: options.conversation,
      mode: options.plan ? 'plan' : 'auto',
      headless: false,
      maxRetries: 0,
      sentAtMs: Date.now(),
      content: {
        text: text.trim(),
        files: options.attach && (await Promise.all(options.attach.map((path) => upload(client, path)))),
      },
    });
    const screen = showPreviews(client, runId);
    process.once('SIGINT', () =>
      client.submit('coordinator', { type: 'run.cancel', caller: OPERATOR, runId }).catch(() => process.exit(130)),
    );

    const watcher = new RowWatcher(client.log);
    const settled = async (): Promise<RunRow> =>
      (await watcher.until(runId, () => findSettledRun(client.db, runId), new AbortController().signal)) as RunRow;
    let run = await settled();
    for (; run.status === 'input-required'; run = await settled()) {
      screen.finish('');
      const approvals = await approvalsOfRun(client.db, run);
      if (!process.stdin.isTTY) return leaveWaiting(approvals);
      for (const approval of approvals) await decideAtTerminal(client, approval);
    }
    screen.finish(run.response ?? '');
    if (run.status !== 'completed') throw new OnedoorError(`run.${run.status}`, run.error ?? 'The run was cancelled.');
  });
}

/** Shows the answer as it is made. After a gap, the rest waits for the final text. */
function showPreviews({ log }: Client, runId: string): { finish(response: string): void } {
  let shown = '';
  const write = (text: string): boolean => process.stdout.write(printable(text));
  const restart = (): void => {
    if (shown !== '') write('\n');
    shown = '';
  };
  const show = (text: string): void => {
    if (!text.startsWith(shown)) restart();
    write(text.slice(shown.length));
    shown = text;
  };
  let progress = NO_PROGRESS;
  log.nats.subscribe(runnerSubjects.preview(runId), {
    callback(_error, message) {
      const preview = message.json<Preview>();
      progress = withPreview(progress, preview);
      if ('text' in preview) show(progress.text);
    },
  });
  log.nats.publish(runnerSubjects.repeatPreview, runId);
  return {
    finish(response) {
      show(response);
      restart();
    },
  };
}

async function upload({ log }: Client, path: string): Promise<StoredFile> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() || found.size > MAX_FILE_BYTES)
    throw new OnedoorError('cli.bad_file', `${path} must be a file of up to 50 MB.`);
  const digest = await log.files.put(await readFile(path));
  return {
    name: basename(path),
    mediaType: mime.getType(path) ?? 'application/octet-stream',
    digest,
    bytes: found.size,
  };
}

function leaveWaiting(approvals: ApprovalRow[]): void {
  for (const approval of approvals) {
    const how =
      approval.kind === 'question' ? `answer ${approval.approvalId} "TEXT"` : `approve ${approval.approvalId}`;
    remark(`${describeApproval(approval)}\nThe run waits for: onedoor approvals ${how}`);
  }
  process.exitCode = WAITING_EXIT_CODE;
}

async function decideAtTerminal({ submit }: Client, approval: ApprovalRow): Promise<void> {
  const isQuestion = approval.kind === 'question';
  remark(describeApproval(approval));
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const typed = (await lines.question(isQuestion ? '> ' : 'Approve? [y/N] ').catch(() => '')).trim();
  lines.close();
  const decision = isQuestion
    ? { granted: typed !== '', answer: typed || undefined }
    : { granted: /^y(es)?$/i.test(typed) };
  await submit('coordinator', {
    type: 'approval.decide',
    caller: OPERATOR,
    approvalId: approval.approvalId,
    ...decision,
  });
}
