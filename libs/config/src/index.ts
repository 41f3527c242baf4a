export { type ResolvedDriver, resolveDriver, sealCredentials } from './credentials.ts';
export { type Config, DEFAULT_CONFIG_FILE, type LoadOptions, loadConfig } from './load-config.ts';
export { renderRoomName } from './room-name.ts';
export type { SignIn } from './sign-in.ts';
export { parseDurationMs } from './values.ts';
export { type Environment, mapStrings, readEnvironment } from './variables.ts';
