import type { ChatInput, CommandOf, IdentityAnswer, Outcome } from '@onedoor/contracts';
import { byType } from '@onedoor/log';
import type { Decision } from '../decision.ts';
import { runOfAttempt } from '../runs/tables.ts';
import { takeClick } from '../steps/clicks.ts';
import { enquire } from './enquiries.ts';
import { recordIdentity } from './identity.ts';
import { receiveMessage } from './receive-message.ts';
import { stopThread } from './stop-thread.ts';
import { held } from './tables.ts';

const inputHandlers = { 'message.receive': receiveMessage, 'chat.click': takeClick, 'chat.stop': stopThread };
const decideInput = byType<ChatInput, Decision, Outcome>(inputHandlers);

export const chatHandlers = {
  ...inputHandlers,
  'chat.enquire': enquire,
  'run.brief'(command: CommandOf<'run.brief'>, decision: Decision): undefined {
    const { runId, earlier } = command;
    if (runOfAttempt(decision, command)) decision.emit({ type: 'run.briefed', runId, content: { earlier } });
  },
};

export function releaseHeld(person: string, answer: IdentityAnswer, decision: Decision): void {
  const inputs = decision.get(held, person)?.inputs;
  if (!inputs) return;
  recordIdentity(decision, person, answer);
  decision.emit({ type: 'input.released', person });
  for (const { trace, ...input } of inputs) {
    decision.resumeTrace(trace);
    decideInput(input, decision);
  }
}
