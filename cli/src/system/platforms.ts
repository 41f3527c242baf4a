import type { Config } from '@onedoor/config';
import type { Platform, Platforms, PostLimits } from '@onedoor/contracts';
import { createGchatPlatform, GCHAT, GCHAT_POST_LIMITS, validSpaceName } from '@onedoor/gchat';
import type { Log } from '@onedoor/log';
import { createSlackPlatform, type Installations, SLACK, SLACK_POST_LIMITS, validRoomName } from '@onedoor/slack';

export const POST_LIMITS: Record<string, PostLimits> = { [SLACK]: SLACK_POST_LIMITS, [GCHAT]: GCHAT_POST_LIMITS };
export const ROOM_NAME_RULES = { [SLACK]: validRoomName, [GCHAT]: validSpaceName };
export const SUBSCRIBING_PLATFORMS = [GCHAT];

/** The platforms of the config as it is now. */
export function platformsOf(
  config: () => Config,
  installations: Installations,
  log: Log,
  url: () => string,
): Platforms {
  // By the object that holds the token, so that a new config or a reinstall gets a new client.
  const made = new WeakMap<object, Platform>();
  return (name, workspace) => {
    const gchat = name === GCHAT ? config().gchat : undefined;
    if (gchat) {
      if (!made.has(gchat)) made.set(gchat, createGchatPlatform(gchat, log.secrets, url));
      return made.get(gchat);
    }
    const slack = name === SLACK ? config().slack : undefined;
    const holder = slack?.clientId ? installations.get(workspace ?? slack.mainWorkspace) : slack;
    if (!slack || !holder?.botToken) return undefined;
    if (!made.has(holder)) made.set(holder, createSlackPlatform({ botToken: holder.botToken, apiUrl: slack.apiUrl }));
    return made.get(holder);
  };
}
