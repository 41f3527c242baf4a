import type { Definitions } from '@onedoor/contracts';
import { REDIRECT_PATH } from './oauth.ts';

const MAX_NAME_LENGTH = 35;
const ROOM_CHANGES = ['rename', 'archive', 'unarchive', 'deleted', 'left'];
const BOT_EVENTS = [
  'app_mention',
  ...['channels', 'groups', 'im', 'mpim'].map((kind) => `message.${kind}`),
  'member_joined_channel',
  'channel_id_changed',
  ...ROOM_CHANGES.flatMap((change) => [`channel_${change}`, `group_${change}`]),
  'agent_session_stopped',
  'app_home_opened',
  'app_uninstalled',
  'tokens_revoked',
];

/** Each scope that these agents need, with what it is needed for. */
export function scopesFor({ agents, types }: Definitions): Map<string, string> {
  const rooms = [...Object.values(agents).map(({ definition }) => definition), ...Object.values(types)].flatMap(
    ({ room }) => room ?? [],
  );
  const needs: [purpose: string, scopes: string, isNeeded?: boolean][] = [
    ['hearing messages', 'app_mentions:read channels:history groups:history im:history mpim:history'],
    ['knowing which rooms it is in', 'channels:read groups:read im:read mpim:read'],
    ['replying', 'chat:write'],
    ["replying under each agent's name", 'chat:write.customize'],
    ['status and the Stop button', 'assistant:write'],
    ['messages to owners and approvers', 'im:write'],
    ['knowing who is asking', 'users:read users:read.email'],
    ['attachments and artifacts', 'files:read files:write'],
    ['/onedoor', 'commands'],
    ["agents' public rooms", 'channels:manage', rooms.some((room) => !room.private || room.existing)],
    ["agents' private rooms", 'groups:write', rooms.some((room) => room.private || room.existing)],
    ['joining a public room that it is to post in', 'channels:join'],
  ];
  return new Map(
    needs.flatMap(([purpose, scopes, isNeeded = true]) =>
      isNeeded ? scopes.split(' ').map((scope): [string, string] => [scope, purpose]) : [],
    ),
  );
}

export interface AppShape {
  definitions: Definitions;
  usesSocket: boolean;
  usesOAuth: boolean;
  /** Where Slack, or an installer's browser, reaches us. Socket Mode alone needs none. */
  url?: string;
}

export function manifestOf({ definitions, usesSocket, usesOAuth, url = '' }: AppShape): object {
  const base = url.replace(/\/$/, '');
  const requestUrl = usesSocket ? undefined : `${base}/slack/events`;
  const agent = definitions.agents[definitions.settings.defaultAgent ?? ''];
  const name = (agent?.name ?? 'Onedoor').slice(0, MAX_NAME_LENGTH).toWellFormed();
  const description = 'AI co-workers that answer where you already talk';
  return {
    display_information: { name, description },
    features: {
      bot_user: { display_name: name, always_online: true },
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      agent_view: { agent_description: description },
      slash_commands: [
        {
          command: '/onedoor',
          description: 'Help, status and the list of agents',
          usage_hint: 'help | status | agents',
          should_escape: true,
          url: requestUrl,
        },
      ],
    },
    oauth_config: {
      redirect_urls: usesOAuth ? [base + REDIRECT_PATH] : undefined,
      scopes: { bot: [...scopesFor(definitions).keys()].sort() },
    },
    settings: {
      event_subscriptions: { request_url: requestUrl, bot_events: BOT_EVENTS },
      interactivity: { is_enabled: true, request_url: requestUrl },
      socket_mode_enabled: usesSocket,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  };
}

export function creationLinkOf(manifest: object): string {
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
}
