import { type CommandOf, type Destination, type Outcome, refuse } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { deskOf, findAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { notAllowed, say } from '../notices.ts';
import { stopSession } from '../runs/sessions.ts';
import { conversationOf, wordStop } from './control.ts';
import { hold } from './hold.ts';
import { agentsOfThread, findIdentity, idOfSender, keyOfThread, threads } from './tables.ts';

/** Stops each agent in a thread that answers this person. With the Stop button, whoever began it may stop them all. */
export function stopThread(
  input: CommandOf<'chat.stop' | 'message.receive'>,
  decision: Decision,
  to: Destination = input.place,
): Outcome {
  const { place, sender, direct } = input;
  const thread = keyOfThread(decision, place);
  const row = decision.get(threads, thread);
  const present = (row ? agentsOfThread(row) : []).flatMap(({ agentId, bound }) => {
    const agent = findAgent(decision, agentId);
    return agent && bound ? deskOf(agent) : (agent ?? []);
  });
  const [latest] = present;
  if (!latest) return refuse('not_found', 'No agent is in this thread.');

  const senderId = idOfSender(place.platform, sender);
  const identity = findIdentity(decision, senderId);
  const stopsAll = input.type === 'chat.stop' && row?.starter === senderId;
  const theirs = present.filter((one) => stopsAll || isOpenTo(one, input) || isNamed(one, identity?.email));
  if (theirs.length < present.length && !identity) return hold(input, decision);
  if (theirs.length === 0) {
    say(decision, { ...to, onlyFor: direct ? undefined : sender }, notAllowed(latest), latest);
    return refuse('forbidden', notAllowed(latest));
  }

  const person = identity?.email ?? senderId;
  let cancelledRuns = 0;
  for (const current of theirs) cancelledRuns += stopSession(decision, conversationOf(current, thread), person);
  say(decision, to, wordStop(cancelledRuns), theirs[0]);
  return { result: { control: 'stop' } };
}
