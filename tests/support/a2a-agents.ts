import { randomUUID } from 'node:crypto';
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { startRemoteServer } from './remote-server.ts';

const base64 = (text) => Buffer.from(text).toString('base64');

/** By the first word of the task's first message. */
const SCRIPTS = {
  echo: ({ text, write, files }) => write({ text: 'You said: ' }, { text: [text, ...files].join(' ') }),
  status: ({ status }) => status('COMPLETED', 'Only a status.'),
  async slow({ write, wait }) {
    write({ text: 'Before. ' });
    await wait();
    write({ text: 'After.' });
  },
  report({ write, artifact }) {
    write({ text: 'Here it is.' }, { url: 'https://example.com/big.zip', filename: 'big.zip' });
    artifact('csv', { raw: base64('a,b\n'), filename: 'sales.csv', mediaType: 'text/csv' });
    artifact('csv', { raw: base64('1,2\n') });
  },
  async book({ text, isAnswer, status, write, wait }) {
    if (!isAnswer) return status('INPUT_REQUIRED', 'Which city?');
    if (text.startsWith('slowly')) await wait();
    if (text === 'Springfield') return status('INPUT_REQUIRED', 'Which Springfield?');
    write({ text: `Booked ${text}.` });
  },
  flaky: ({ times, status, write }) => (times === 1 ? status('FAILED', 'Out of paper.') : write({ text: 'Printed.' })),
  async flood({ write, wait }) {
    for (let count = 0; count < 11; count++) write({ text: 'x'.repeat(100_000) });
    await wait();
  },
};

/** Agents built with the A2A SDK, each under its own path, all running the scripts above. */
export async function startA2aAgents() {
  const server = await startRemoteServer();
  const received = [];
  const cancelled = [];
  const forgotten = new Set();
  const store = new InMemoryTaskStore();
  const load = store.load.bind(store);
  store.load = async (id, context) => (forgotten.has(id) ? undefined : load(id, context));

  const executor = {
    async execute({ userMessage, taskId, contextId, task }, bus) {
      const [{ content }, ...attached] = userMessage.parts;
      const text = content.value;
      received.push({ text, taskId, contextId, messageId: userMessage.messageId });
      const times = received.filter((other) => other.text === text).length;
      const says = (words) => ({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text: words }] });
      const wait = () => server.gate(text).opened;
      const name = received.find((other) => other.taskId === taskId).text.split(' ')[0];
      if (name === 'silent' && times === 1) await wait();
      if (!SCRIPTS[name]) return bus.publish(AgentEvent.message(Message.fromJSON(says(`A message for: ${text}`))));

      let settled = false;
      const begun = new Set();
      const status = (state, words) => {
        settled = state !== 'WORKING';
        const status = { state: `TASK_STATE_${state}`, message: words && says(words) };
        bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
      };
      const artifact = (artifactId, part) => {
        const update = { taskId, contextId, append: begun.has(artifactId), artifact: { artifactId, parts: [part] } };
        begun.add(artifactId);
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      };
      const write = (...parts) => {
        for (const part of parts) artifact('answer', part);
      };
      const files = attached.map((part) => `${part.filename} ${part.mediaType} ${part.content.value.length}`);

      const fresh = { id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } };
      bus.publish(AgentEvent.task(task ?? Task.fromJSON(fresh)));
      await SCRIPTS[name]({ text, times, files, isAnswer: !!task, status, artifact, write, wait });
      if (!settled) status('COMPLETED');
    },
    async cancelTask(taskId, bus) {
      cancelled.push(taskId);
      const { contextId } = received.find((message) => message.taskId === taskId);
      const update = { taskId, contextId, status: { state: 'TASK_STATE_CANCELED' } };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
    },
  };

  /** Its card is at PATH/.well-known/agent-card.json, and its endpoint at PATH/rpc. */
  function mount(
    path,
    { version = '1.0', binding = 'JSONRPC', streaming = true, url = `${server.url}${path}/rpc` } = {},
  ) {
    const about = { name: 'Test', description: 'For tests', version: '1', capabilities: { streaming }, skills: [] };
    const modes = { defaultInputModes: ['text/plain'], defaultOutputModes: ['text/plain'] };
    const supportedInterfaces = [{ url, protocolBinding: binding, protocolVersion: version }];
    const isOld = version === '0.3';
    const card = { ...about, ...modes, ...(isOld ? { url, protocolVersion: '0.3.0' } : { supportedInterfaces }) };
    const requestHandler = new DefaultRequestHandler(
      AgentCard.fromJSON({ ...about, supportedInterfaces }),
      store,
      executor,
    );
    const options = { requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat: { enabled: isOld } };
    server.app.get(`${path}/.well-known/agent-card.json`, (_request, response) => response.json(card));
    server.app.use(`${path}/rpc`, (binding === 'JSONRPC' ? jsonRpcHandler : restHandler)(options));
  }

  return {
    ...server,
    mount,
    cancelled,
    forget: (taskId) => forgotten.add(taskId),
    /** Each time that the agent got this text. */
    got: (text) => received.filter((message) => message.text === text),
    cut: (text) => server.requests.findLast(({ body }) => body?.params?.message?.parts[0].text === text).cut(),
  };
}
