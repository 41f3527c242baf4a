// An answer in the making, as runners publish it on `runnerSubjects.preview`.

export interface ToolProgress {
  id: string;
  name: string;
  status: 'running' | 'done' | 'failed';
}

/** A piece of text, of which offset 0 starts it afresh; or news of a tool. */
export type Preview = { attempt: number } & ({ offset: number; text: string } | { tool: ToolProgress });

export interface Progress {
  attempt: number;
  text: string;
  tools: ToolProgress[];
}

export const NO_PROGRESS: Progress = { attempt: 0, text: '', tools: [] };

/** After a gap the text stays as it is, until it starts afresh. */
export function withPreview(before: Progress, preview: Preview): Progress {
  const { attempt } = preview;
  if (attempt < before.attempt) return before;
  const progress = attempt > before.attempt ? { ...NO_PROGRESS, attempt } : before;
  if ('tool' in preview) {
    const { tool } = preview;
    const known = progress.tools.some(({ id }) => id === tool.id);
    const tools = known ? progress.tools.map((one) => (one.id === tool.id ? tool : one)) : [...progress.tools, tool];
    return { ...progress, tools };
  }
  if (preview.offset === 0) return { ...progress, text: preview.text };
  return preview.offset === progress.text.length ? { ...progress, text: progress.text + preview.text } : progress;
}

export const NO_REPLY = 'NO_REPLY';

/** What precedes a last line of `NO_REPLY`. Undefined for an answer that does not end so. */
export function beforeSilence(answer: string): string | undefined {
  const text = answer.trimEnd();
  if (!text.endsWith(NO_REPLY)) return undefined;
  const lineStart = text.lastIndexOf('\n') + 1;
  return text.slice(lineStart).trimStart() === NO_REPLY ? text.slice(0, lineStart).trimEnd() : undefined;
}
