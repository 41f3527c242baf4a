export { SLACK_POST_LIMITS } from './limits.ts';
export { signatureFault } from './signature.ts';
export { createSlackPlatform } from './slack-platform.ts';
export { SLACK, translateEvent } from './translate.ts';
