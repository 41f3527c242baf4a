import type { Config } from '@onedoor/config';
import type { Platform, Platforms, PostLimits } from '@onedoor/contracts';
import { createSlackPlatform, type Installations, SLACK, SLACK_POST_LIMITS, validRoomName } from '@onedoor/slack';

export const POST_LIMITS: Record<string, PostLimits> = { [SLACK]: SLACK_POST_LIMITS };
export const ROOM_NAME_RULES = { [SLACK]: validRoomName };

/** The platforms of the config as it is now. */
export function platformsOf(config: () => Config, installations: Installations): Platforms {
  // By the object that holds the token, so that a new config or a reinstall gets a new client.
  const made = new WeakMap<object, Platform>();
  return (name, workspace) => {
    const slack = name === SLACK ? config().slack : undefined;
    const holder = slack?.clientId ? installations.get(workspace ?? slack.mainWorkspace) : slack;
    if (!slack || !holder?.botToken) return undefined;
    if (!made.has(holder)) made.set(holder, createSlackPlatform({ botToken: holder.botToken, apiUrl: slack.apiUrl }));
    return made.get(holder);
  };
}
