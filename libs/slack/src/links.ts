import type { LinkReader } from '@onedoor/contracts';
import { SLACK, timeMsOf } from './ids.ts';

const PERMALINK = /^\/archives\/([A-Z0-9]{1,100})\/p(\d{1,12})(\d{6})\/?$/i;

/** What "Copy link" gives. A reply's link names its thread too, but its path is enough. */
export const readSlackLink: LinkReader = ({ pathname }) => {
  const [, channel, seconds, micros] = PERMALINK.exec(pathname) ?? [];
  if (!channel) return undefined;
  const [room, ts] = [channel.toUpperCase(), `${seconds}.${micros}`];
  return { key: `${SLACK}:${room}:${ts}`, room, messageId: ts, sentAtMs: timeMsOf(ts) };
};
