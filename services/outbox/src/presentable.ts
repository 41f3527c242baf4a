import { type Destination, NO_REPLY, type Progress } from '@onedoor/contracts';
import { makeInert, repairLinks, withoutUnfinishedEnd } from '@onedoor/markdown';
import { cutToFit, type Policy } from './policy.ts';

/** A preview shows the start of an answer. It is under every platform's limit, with room for news of tools. */
const MAX_PREVIEW_LENGTH = 8000;
const MAX_TOOLS = 50;
const MAX_TOOL_NAME_LENGTH = 64;

/** As much of an answer in the making as is safe to show. */
export function presentable(progress: Progress, to: Destination, policy: Policy): Omit<Progress, 'attempt'> {
  const start = withoutPossibleSilence(withoutUnfinishedEnd(progress.text.slice(0, MAX_PREVIEW_LENGTH)));
  const [text = ''] = cutToFit(policy, to, 'markdown', makeInert(repairLinks(start)));
  // A model can make a tool's name up.
  const tools = progress.tools
    .slice(0, MAX_TOOLS)
    .map((tool) => ({ ...tool, name: tool.name.replace(/[^\p{L}\p{N}_-]+/gu, ' ').slice(0, MAX_TOOL_NAME_LENGTH) }));
  return { text, tools };
}

function withoutPossibleSilence(written: string): string {
  const lines = written.split('\n');
  const spoken = lines.findLastIndex((line) => !NO_REPLY.startsWith(line.trim())) + 1;
  return lines.slice(0, spoken).join('\n').trimEnd();
}
