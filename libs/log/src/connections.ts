import type { KV } from '@nats-io/kv';
import type { Connection } from '@onedoor/contracts';

export const CONNECTION_REPORT_INTERVAL_MS = 5000;
/** After this long with no report, the ingress is taken to be gone. */
export const CONNECTION_STALE_MS = 3 * CONNECTION_REPORT_INTERVAL_MS;

type Report = Omit<Connection, 'lastUpAtMs'>;
/** An "up" report outlives its truth, since its time is where the next catch-up starts. */
type Stored = Report & { withdrawn?: boolean };

/** Each platform's latest "up" and "down" report. They overwrite each other, so the log does not grow. */
export class Connections {
  readonly #bucket: KV;
  readonly #ownUpReports = new Map<string, { report: Report; revision: number }>();

  constructor(bucket: KV) {
    this.#bucket = bucket;
  }

  async report(report: Report): Promise<void> {
    const { platform, up } = report;
    const revision = await this.#bucket.put(`${platform}.${up ? 'up' : 'down'}`, JSON.stringify(report));
    const own = this.#ownUpReports.get(platform);
    if (up) this.#ownUpReports.set(platform, { report, revision });
    else if (own) {
      this.#ownUpReports.delete(platform);
      // This fails if another replica has reported since, and that report stands.
      const withdrawn: Stored = { ...own.report, withdrawn: true };
      await this.#bucket.update(`${platform}.up`, JSON.stringify(withdrawn), own.revision).catch(() => {});
    }
  }

  /** Up while any replica of its ingress is. Undefined if none has ever reported. */
  async get(platform: string): Promise<Connection | undefined> {
    const [up, down] = await Promise.all(
      ['up', 'down'].map(async (state) => (await this.#bucket.get(`${platform}.${state}`))?.json<Stored>()),
    );
    const lastUpAtMs = up?.checkedAtMs;
    const isFresh = ({ checkedAtMs }: Report): boolean => Date.now() - checkedAtMs < CONNECTION_STALE_MS;
    if (up && !up.withdrawn && isFresh(up)) return { ...up, lastUpAtMs };
    if (down && isFresh(down)) return { ...down, lastUpAtMs };
    const last = up && up.checkedAtMs > (down?.checkedAtMs ?? 0) ? up : down;
    return last && { ...last, up: false, cause: 'its ingress is not running', lastUpAtMs };
  }
}
