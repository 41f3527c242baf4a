import type { LinkReader } from '@onedoor/contracts';
import { readSlackLink } from '@onedoor/slack';

/** One for each platform whose messages have links. */
export const LINK_READERS: LinkReader[] = [readSlackLink];
