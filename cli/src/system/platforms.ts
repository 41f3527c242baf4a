import type { Config } from '@onedoor/config';
import type { Platform, Platforms, PostLimits } from '@onedoor/contracts';
import { createSlackPlatform, SLACK, SLACK_POST_LIMITS, validRoomName } from '@onedoor/slack';

export const POST_LIMITS: Record<string, PostLimits> = { [SLACK]: SLACK_POST_LIMITS };
export const ROOM_NAME_RULES = { [SLACK]: validRoomName };

/** The platforms of the config as it is now. */
export function platformsOf(config: () => Config): Platforms {
  const made = new WeakMap<object, Platform>();
  return (name) => {
    const settings = name === SLACK ? config().slack : undefined;
    if (settings && !made.has(settings)) made.set(settings, createSlackPlatform(settings));
    return settings && made.get(settings);
  };
}
