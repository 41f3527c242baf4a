/** What Slack leaves unspecified, and what differs between workspaces. A test may change these at any time. */
export interface Switches {
  /** What Slack counts when it says "characters". */
  lengthUnit: 'utf16' | 'code-points' | 'bytes';
  /** The undocumented size past which Markdown and blocks fail with `msg_blocks_too_long`. */
  blocksCeiling: number;
  metadataLimitBytes: number;
  /** When a long `text` becomes several messages: whose ts is returned, and which keeps the metadata. */
  splitTextReturns: 'first' | 'last';
  splitTextKeepsMetadataOn: 'first' | 'last';
  /** Whether a post with its own name or icon reads back as a `bot_message` with no `user`. */
  customNameHidesUser: boolean;
  eventsCarryMetadataPayload: boolean;
  retriesKeepEventId: boolean;
  retriesKeepEnvelopeId: boolean;
  acceptsAcksOnAnySocket: boolean;
  /** Whether a person who denies an install comes back with `error=access_denied`. */
  deniedInstallGivesError: boolean;
  groupDmsSendAppMention: boolean;
  /** How long a new message stays out of history and replies, in real time. */
  readLagMs: number;
  /** The limits of an app sold outside the Marketplace: 1 read a minute, of 15 messages. */
  restrictedHistory: boolean;
  /** How many posts a channel takes at once, before it is held to one a second. */
  postBurst: number;
  workspacePostsPerMinute: number;
  /** The error for a private channel that the bot is not in. */
  hiddenChannelError: 'channel_not_found' | 'not_in_channel';
  channelCreationRestricted: boolean;
  nonAsciiChannelNames: boolean;
  withheldScopes: string[];
  /** Scopes beyond the usual ones, such as `chat:write.public`. */
  extraScopes: string[];
  downloadsShowSignIn: boolean;
  /** Makes `url_private` answer 302 with this address. `url_private_download` still gives the bytes. */
  urlPrivateRedirectsTo: string | undefined;
  /** Whether events from shared channels name their files by id only. */
  fileStubsInSharedChannels: boolean;
  streams: boolean;
  /** In real time. Slack ends a stream then, even while appends continue. */
  streamLifetimeMs: number;
  streamLimitBytes: number;
  readsShowStreamingState: boolean;
  /** Whether the bot can delete what it posted under another name. */
  deletesCustomNamePosts: boolean;
  /** What completing an upload a second time does: this, or an error. */
  repeatedUploadSharesAgain: boolean;
}

export const DEFAULT_SWITCHES: Readonly<Switches> = {
  lengthUnit: 'utf16',
  blocksCeiling: 13_200,
  metadataLimitBytes: 4_000,
  splitTextReturns: 'last',
  splitTextKeepsMetadataOn: 'first',
  customNameHidesUser: true,
  eventsCarryMetadataPayload: true,
  retriesKeepEventId: true,
  retriesKeepEnvelopeId: false,
  acceptsAcksOnAnySocket: false,
  deniedInstallGivesError: true,
  groupDmsSendAppMention: true,
  readLagMs: 0,
  restrictedHistory: false,
  postBurst: 5,
  workspacePostsPerMinute: 300,
  hiddenChannelError: 'channel_not_found',
  channelCreationRestricted: false,
  nonAsciiChannelNames: false,
  withheldScopes: [],
  extraScopes: [],
  downloadsShowSignIn: false,
  urlPrivateRedirectsTo: undefined,
  fileStubsInSharedChannels: true,
  streams: true,
  streamLifetimeMs: 300_000,
  streamLimitBytes: 10_600,
  readsShowStreamingState: true,
  deletesCustomNamePosts: true,
  repeatedUploadSharesAgain: true,
};
