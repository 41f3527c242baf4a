/** A chat message, as a platform reads it from a link. */
export interface LinkedMessage {
  /** The key of the command that it became. */
  key: string;
  room: string;
  messageId: string;
  sentAtMs?: number;
}

/** Undefined for a link that is not this platform's. */
export type LinkReader = (link: URL) => LinkedMessage | undefined;
