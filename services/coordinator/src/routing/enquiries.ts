import type { CommandOf, Outcome } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { type CurrentAgent, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { loadOf } from '../runs/tables.ts';
import { findIdentity, idOfSender } from './tables.ts';

const MAX_AGENTS_LISTED = 50;

export const HELP = [
  "Mention me, or write to me directly. Open with an agent's handle to choose who answers. In a thread, say:",
  '- `stop` to cancel what is running or waiting',
  '- `reset` to start afresh',
  '- `mute` to keep me out until someone mentions me',
  '- `status` to see what I am doing',
  'Anywhere, `/onedoor agents` lists the agents, and `/onedoor status` says how busy they are.',
].join('\n');

/** Only the agents that would answer this person are named. */
export function enquire({ place, sender, outsider, topic }: CommandOf<'chat.enquire'>, decision: Decision): Outcome {
  const word = topic.toLowerCase();
  if (word !== 'agents' && word !== 'status') return { result: { text: HELP } };

  const { agentIds = [], defaultAgent } = settingsOf(decision) ?? {};
  const email = findIdentity(decision, idOfSender(place.platform, sender))?.email;
  const open = agentIds
    .flatMap((agentId) => findAgent(decision, agentId) ?? [])
    .filter((current) => isOpenTo(current, { outsider }) || isNamed(current, email));
  const describe = ({ agent: { agentId, name }, available }: CurrentAgent): string => {
    const { running, head, tail } = loadOf(decision, agentId);
    const about = word === 'agents' ? name : `${running} running, ${tail - head} waiting`;
    return `- \`${agentId}\`: ${about}${agentId === defaultAgent ? ' (the default)' : ''}${available ? '' : ', switched off'}`;
  };
  const lines = [
    ...(word === 'status' ? ['Onedoor is up.'] : []),
    ...open.slice(0, MAX_AGENTS_LISTED).map(describe),
    ...(open.length > MAX_AGENTS_LISTED ? [`And ${open.length - MAX_AGENTS_LISTED} more.`] : []),
    ...(open.length === 0 ? ['No agent is open to everyone here.'] : []),
  ];
  return { result: { text: lines.join('\n') } };
}
