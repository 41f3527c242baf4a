import type { Measure } from '../bench.ts';
import { IN_FLIGHT, keepInFlight, type Turn, times } from '../load.ts';
import { interleave } from '../rounds.ts';
import { type Driver, nextEcho } from '../slack/driver.ts';

const CONNECTIONS = 500;
const SLACK_DEADLINE_MS = 3000;

export const burst: Measure = async (bench) => {
  const webhooks = bench.quick ? 1000 : 10_000;
  const { slack } = await bench.onedoor();
  const [samples] = await interleave(bench.rounds, [slack], () => slowestAcknowledgementMs(slack, webhooks));
  await slack.reconnect(IN_FLIGHT);
  const what = `Slowest acknowledgement of ${webhooks.toLocaleString('en')} webhooks at ${CONNECTIONS} connections`;
  // The deadline is for each one, so the worst round counts.
  return [{ what, samples: [Math.max(...samples)], unit: 'ms', target: { atMost: SLACK_DEADLINE_MS } }];
};

/** No webhook waits for a reply, but every reply is awaited and checked at the end. */
async function slowestAcknowledgementMs(slack: Driver, webhooks: number): Promise<number> {
  // A burst comes on new connections, and the wait to be accepted counts against Slack's deadline.
  await slack.reconnect(CONNECTIONS);
  const replies: Promise<number>[] = [];
  const send: Turn = () => {
    const { acknowledgedMs, repliedMs } = slack.mention(nextEcho());
    replies.push(repliedMs);
    return acknowledgedMs;
  };
  const timesMs = await keepInFlight(send, CONNECTIONS, times(webhooks));
  await Promise.all(replies);
  return Math.max(...timesMs);
}
