import type { PostLimits } from '@onedoor/contracts';
import { escapeText } from './mrkdwn.ts';

export const SLACK_POST_LIMITS: PostLimits = {
  // The documented 12,000 is not always honoured: a message has been refused at 11,341.
  markdown: { limit: 11_000 },
  // Past about 4,000 Slack splits the text itself, into messages that could not be found again.
  plain: { limit: 3900, measure: (text) => escapeText(text).length },
  files: 20,
};
