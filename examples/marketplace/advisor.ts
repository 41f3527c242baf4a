import type { Turn } from 'onedoor/agent';
import { boards } from './store.ts';

/** Puts what its seller wants, such as "find canoe", on the board. */
export default function advisor({ text, agent }: Turn): string {
  const words = /^find (.+)$/i.exec(text)?.[1]?.toLowerCase();
  if (!words) return 'Tell me what to look for, as in "find canoe".';
  boards.change(
    agent.id,
    ({ wants }) => wants.some((want) => want.words === words) || wants.push({ words, leads: [] }),
  );
  return `I will look for ${words}.`;
}
