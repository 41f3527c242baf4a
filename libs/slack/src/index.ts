export { SLACK } from './ids.ts';
export { SLACK_POST_LIMITS } from './limits.ts';
export { readSlackLink } from './links.ts';
export { escapeText } from './mrkdwn.ts';
export { translatePayload } from './payloads.ts';
export { validRoomName } from './room-name.ts';
export { type SignedRequest, signatureFault } from './signature.ts';
export { createSlackPlatform } from './slack-platform.ts';
