const MEGABYTE = 1024 * 1024;

export const MAX_REQUEST_BYTES = MEGABYTE;
export const MAX_ANSWER_BYTES = MEGABYTE;
export const MAX_FILE_BYTES = 50 * MEGABYTE;
export const MAX_FILES_PER_RUN = 20;
export const MAX_KEY_LENGTH = 256;
export const MAX_WAITING_TURNS = 100;
export const MAX_HISTORY_TURNS = 50;
export const MAX_HISTORY_BYTES = 256 * 1024;
export const MAX_DELEGATION_DEPTH = 3;
export const MAX_RETRIES = 10;
/** Under the 24.8 days at which a Node timer overflows. */
export const MAX_TIMEOUT_MS = 7 * 24 * 3600 * 1000;
