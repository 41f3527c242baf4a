import { gchatSetup } from './gchat.ts';
import type { PlatformSetup } from './platform-setup.ts';
import { slackSetup } from './slack.ts';

export const PLATFORM_SETUPS: Record<string, PlatformSetup> = { slack: slackSetup, gchat: gchatSetup };
