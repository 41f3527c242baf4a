import { randomUUID } from 'node:crypto';
import { RunAgentInputSchema } from '@ag-ui/core/schemas';
import { EventEncoder } from '@ag-ui/encoder';
import { startRemoteServer } from './remote-server.ts';

const textOf = ({ messages }) => {
  const { content } = messages.findLast(({ role }) => role === 'user');
  return typeof content === 'string' ? content : content[0].text;
};

const callTool = (send, toolCallName, args) =>
  send({ type: 'TOOL_CALL_CHUNK', toolCallId: 'call-1', toolCallName, delta: JSON.stringify(args) });

/** By the first word of the message. What one returns goes into RUN_FINISHED. */
const SCRIPTS = {
  echo: ({ text, say }) => say('You said: ', text),
  async slow({ say, wait, times }) {
    say('Before. ');
    if (times === 1) await wait();
    say('After.');
  },
  snapshot({ input, send }) {
    const messages = [...input.messages, { role: 'assistant', content: 'From a snapshot.' }];
    send({ type: 'MESSAGES_SNAPSHOT', messages: messages.map((message) => ({ ...message, id: randomUUID() })) });
  },
  chart({ send, say }) {
    const source = { type: 'data', mimeType: 'image/png', value: Buffer.from('pixels').toString('base64') };
    callTool(send, 'draw', {});
    send({ type: 'TOOL_CALL_RESULT', messageId: 'result', toolCallId: 'call-1', content: [{ type: 'image', source }] });
    say('Drawn.');
  },
  refund({ input, send, say }) {
    if (input.resume) return say(JSON.stringify(input.resume.map(({ payload }) => payload)));
    say('I found the order.');
    callTool(send, 'refund', { amount: 40 });
    send({ type: 'STATE_SNAPSHOT', snapshot: { order: 7 } });
    const responseSchema = { type: 'object', properties: { way: { enum: ['Card', 'Voucher'] } }, required: ['way'] };
    const interrupts = [
      { id: 'approve', reason: 'tool_call', toolCallId: 'call-1' },
      { id: 'way', reason: 'input_required', message: 'How?', responseSchema },
    ];
    return { outcome: { type: 'interrupt', interrupts } };
  },
  flaky: ({ times, send, say }) =>
    times === 1 ? send({ type: 'RUN_ERROR', message: 'Out of paper.' }) : say('Printed.'),
  async flood({ say, wait }) {
    say(...Array(11).fill('x'.repeat(100_000)));
    await wait();
  },
};

/** An agent built with the AG-UI SDK, which keeps no state, at /agent and /locked/agent. */
export async function startAguiAgent(port) {
  const server = await startRemoteServer(port);
  const received = [];
  /** Each time that the agent got this text. */
  const got = (text) => received.filter((run) => run.text === text);

  server.app.post(['/agent', '/locked/agent'], async (request, response) => {
    const input = RunAgentInputSchema.parse(request.body);
    const text = textOf(input);
    const run = { text, input, closed: false, cut: () => request.socket.destroy(), end: () => response.end() };
    received.push(run);
    response.on('close', () => (run.closed = true));
    const encoder = new EventEncoder({ accept: request.headers.accept });
    response.type(encoder.getContentType());
    const send = (event) => void response.write(encoder.encode(event));
    const messageId = randomUUID();
    const say = (...pieces) => {
      for (const delta of pieces) send({ type: 'TEXT_MESSAGE_CHUNK', messageId, delta });
    };

    const ids = { threadId: input.threadId, runId: input.runId };
    send({ type: 'RUN_STARTED', ...ids });
    const wait = () => server.gate(text).opened;
    const ending = await SCRIPTS[text.split(' ')[0]]({ input, text, times: got(text).length, send, say, wait });
    send({ type: 'RUN_FINISHED', ...ids, ...ending });
    response.end();
  });
  return { ...server, got };
}
