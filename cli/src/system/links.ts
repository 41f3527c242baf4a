import type { LinkReader } from '@onedoor/contracts';
import { readGchatLink } from '@onedoor/gchat';
import { readSlackLink } from '@onedoor/slack';

/** One for each platform whose messages have links. */
export const LINK_READERS: LinkReader[] = [readSlackLink, readGchatLink];
