/** How the app is set up at Google. */
export interface SetUp {
  format: 'add-on' | 'classic';
  /** How interactions travel. */
  connection: 'http' | 'pubsub';
  /** How the topic's messages reach Onedoor. */
  pubsub: 'pull' | 'push';
  /** What a classic app's tokens are addressed to. */
  audience: 'project-number' | 'url';
  /** Whether an admin has approved the `chat.app.*` scopes. */
  approved: boolean;
  /** Whether people join a space as soon as they are added. */
  autoAccept: boolean;
  quotas: boolean;
  subscriptionLifeMs: number;
  ackDeadlineMs: number;
}

/** What Google's documentation leaves open. Onedoor must work either way. */
export interface Switches {
  /** What answers a post that repeats both its ids. `conflict` also stands for a request id that was forgotten. */
  repeatedPost: 'echo' | 'conflict';
  remembersSpaceRequests: boolean;
  deletionFreesId: boolean;
  readsOwnMessages: boolean;
  threadsInDirectMessages: boolean;
  annotationUnit: 'utf-16' | 'code-point';
  retryAfterHeader: boolean;
  /** How many writes a space takes at once. */
  burst: number;
  oversizeError: string;
  creationRaisesAdded: boolean;
  caseSensitiveNames: boolean;
  repeatedMember: 'existing' | 'conflict';
  tellsAffiliation: boolean;
  unapprovedScopeFails: 'call' | 'token';
  lifecycleKeys: 'camelCase' | 'snake_case';
  operationsFinishAtOnce: boolean;
  /** Whether an add-on's `{}` shows as "not responding". */
  emptyAckShowsError: boolean;
  /** Which copy of a mention is sent first. */
  firstCopy: 'interaction' | 'subscription';
}

export const SET_UP: SetUp = {
  format: 'add-on',
  connection: 'http',
  pubsub: 'pull',
  audience: 'project-number',
  approved: true,
  autoAccept: true,
  quotas: false,
  subscriptionLifeMs: 4 * 3600_000,
  ackDeadlineMs: 10_000,
};

export const ONE_WAY: Switches = {
  repeatedPost: 'echo',
  remembersSpaceRequests: true,
  deletionFreesId: false,
  readsOwnMessages: true,
  threadsInDirectMessages: true,
  annotationUnit: 'utf-16',
  retryAfterHeader: false,
  burst: 1,
  oversizeError: 'Message size exceeds the limit.',
  creationRaisesAdded: false,
  caseSensitiveNames: true,
  repeatedMember: 'existing',
  tellsAffiliation: true,
  unapprovedScopeFails: 'call',
  lifecycleKeys: 'camelCase',
  operationsFinishAtOnce: true,
  emptyAckShowsError: false,
  firstCopy: 'interaction',
};

export const THE_OTHER_WAY: Switches = {
  repeatedPost: 'conflict',
  remembersSpaceRequests: false,
  deletionFreesId: true,
  readsOwnMessages: false,
  threadsInDirectMessages: false,
  annotationUnit: 'code-point',
  retryAfterHeader: true,
  burst: 3,
  oversizeError: 'Request contains an invalid argument.',
  creationRaisesAdded: true,
  caseSensitiveNames: false,
  repeatedMember: 'conflict',
  tellsAffiliation: false,
  unapprovedScopeFails: 'token',
  lifecycleKeys: 'snake_case',
  operationsFinishAtOnce: false,
  emptyAckShowsError: true,
  firstCopy: 'subscription',
};
