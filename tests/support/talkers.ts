import { setTimeout as sleep } from 'node:timers/promises';

const TALKERS = 12;
const MESSAGES_PER_THREAD = 4;
/** Its answers show a turn that was lost, doubled or out of order. */
export const COUNTING_AGENT = `export default async ({ text, history }) => {
  await new Promise((done) => setTimeout(done, 50));
  return text + ' after ' + history.length / 2;
};`;

/** Keeps threads going, through whichever ingress is next, until it is stopped. */
export function talk(slack, doors, until) {
  const threads = [];
  let [said, turns, stopped] = [0, 0, false];
  const balancer = setInterval(() => (slack.eventsUrl = `${doors[turns++ % 2].url}/slack/events`), 30);
  const say = async (thread) => {
    const text = `message ${said++}`;
    const { ts, acknowledged } = slack.say({
      channel: 'C1',
      user: 'UANN',
      threadTs: thread.ts,
      text: `<@UBOT> ${text}`,
    });
    thread.ts ??= ts;
    thread.expected.push(`${text} after ${thread.expected.length}`);
    thread.refused ||= !(await acknowledged);
  };
  const open = async () => {
    const thread = { expected: [] };
    threads.push(thread);
    await say(thread);
    return thread;
  };
  const talkers = Array.from({ length: TALKERS }, async () => {
    while (!stopped) {
      const thread = await open();
      do await sleep(300).then(() => say(thread));
      while (thread.expected.length < MESSAGES_PER_THREAD);
      // Or a backlog would make the simulator show posts after their timeout, which is past what is promised.
      await until(() => slack.replies('C1', thread.ts).length >= MESSAGES_PER_THREAD);
    }
  });
  // A talker's failure is heard in `stop`.
  Promise.allSettled(talkers);
  return {
    threads,
    /** Starts a thread, and waits for its answer. */
    async probe() {
      const { ts } = await open();
      await until(() => slack.replies('C1', ts).length > 0);
    },
    async stop() {
      stopped = true;
      await Promise.all(talkers).finally(() => clearInterval(balancer));
    },
  };
}
