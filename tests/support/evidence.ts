const THREADS_SHOWN = 3;
const LINE_LENGTH = 400;

/**
 * For each thread whose replies are not the expected ones: its events, the calls that Slack saw, and the processes'
 * own lines about it, in the order of time.
 */
export async function explainThreads(onedoor, threads) {
  const textsOf = (ts) => onedoor.slack.replies('C1', ts).map(({ text }) => text);
  const wrong = threads.filter(({ ts, expected }) => textsOf(ts).join() !== expected.join());
  if (wrong.length === 0) return 'Every thread has its answers.';
  const events = (await onedoor.commits()).flatMap(({ id, events }) => events.map((one) => ({ commit: id, ...one })));
  const lines = onedoor.output.split('\n').filter((line) => line.startsWith('{') && line.endsWith('}'));

  const explain = ({ ts, expected }) => {
    const direct = JSON.stringify(events.filter((event) => JSON.stringify(event).includes(ts)));
    const marks = [ts, ...new Set(direct.match(/(run|dlv)_\w+/g))];
    const isOurs = ({ text }) => marks.some((mark) => text.includes(mark));
    const timeline = [
      ...events.map(({ atMs, type, ...rest }) => ({ atMs, text: `${type} ${JSON.stringify(rest)}` })),
      ...onedoor.slack.calls.map(({ atMs, method, outcome, args }) => ({
        atMs,
        text: `Slack: ${method} ${outcome} ${JSON.stringify(args)}`,
      })),
      ...lines.map((text) => ({ atMs: Number(/"time":(\d+)/.exec(text)?.[1]), text })),
    ]
      .filter(isOurs)
      .sort((a, b) => a.atMs - b.atMs)
      .map(({ atMs, text }) => `${new Date(atMs).toISOString()} ${text.slice(0, LINE_LENGTH)}`);
    return [`Thread ${ts}`, `expected: ${expected}`, `got:      ${textsOf(ts)}`, ...timeline].join('\n');
  };
  return [`${wrong.length} threads differ.`, ...wrong.slice(0, THREADS_SHOWN).map(explain)].join('\n\n');
}
