import { randomUUID } from 'node:crypto';
import type { KV } from '@nats-io/kv';
import type { Connection } from '@onedoor/contracts';

export const CONNECTION_REPORT_INTERVAL_MS = 5000;
/** After this long with no report, the ingress is taken to be gone. */
export const CONNECTION_STALE_MS = 3 * CONNECTION_REPORT_INTERVAL_MS;

type Report = Omit<Connection, 'lastUpAtMs'> & { reporter: string };

/** Each platform's latest "up" and "down" report. They overwrite each other, so the log does not grow. */
export class Connections {
  readonly #bucket: KV;
  readonly #reporter = randomUUID();

  constructor(bucket: KV) {
    this.#bucket = bucket;
  }

  async report(connection: Omit<Connection, 'lastUpAtMs'>): Promise<void> {
    const report: Report = { ...connection, reporter: this.#reporter };
    await this.#bucket.put(`${connection.platform}.${connection.up ? 'up' : 'down'}`, JSON.stringify(report));
  }

  /** Up while any replica of its ingress is. Undefined if none has ever reported. */
  async get(platform: string): Promise<Connection | undefined> {
    const [up, down] = await Promise.all(
      ['up', 'down'].map(async (state) => (await this.#bucket.get(`${platform}.${state}`))?.json<Report>()),
    );
    const isFresh = ({ checkedAtMs }: Report): boolean => Date.now() - checkedAtMs < CONNECTION_STALE_MS;
    const upStands =
      up && (!down || up.checkedAtMs > down.checkedAtMs || (up.reporter !== down.reporter && isFresh(up)));
    const standing = upStands ? up : down;
    if (!standing) return undefined;
    const { reporter: _, ...connection } = standing;
    const silent = isFresh(standing) ? undefined : { up: false, cause: 'its ingress is not running' };
    return { ...connection, ...silent, lastUpAtMs: up?.checkedAtMs };
  }
}
