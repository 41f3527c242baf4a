const WIDTH = 30;
const STEPS_WITHOUT_TERMINAL = 10;

/** A bar on standard error: redrawn in place on a terminal, and a line for each tenth elsewhere. */
export function progressBar(label: string): (share: number) => void {
  const { stderr } = process;
  const steps = stderr.isTTY ? 100 : STEPS_WITHOUT_TERMINAL;
  let shown = -1;
  return (share) => {
    const step = Math.floor(share * steps);
    if (step <= shown) return;
    shown = step;
    const bar = `${label} [${'#'.repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, '-')}] ${Math.floor(share * 100)}%`;
    stderr.write(stderr.isTTY && step < steps ? `${bar}\r` : `${bar}\n`);
  };
}
