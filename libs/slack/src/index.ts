export { SLACK } from './ids.ts';
export { SLACK_POST_LIMITS } from './limits.ts';
export { validRoomName } from './room-name.ts';
export { signatureFault } from './signature.ts';
export { createSlackPlatform } from './slack-platform.ts';
export { translateEvent } from './translate.ts';
