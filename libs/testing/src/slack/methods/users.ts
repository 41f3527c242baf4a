import { userOnWire } from '../wire-shapes.ts';
import { BOT_NAME } from '../workspace.ts';
import { type Methods, Refusal, tier } from './method.ts';

export const userMethods: Methods = {
  'auth.test': {
    acceptsJson: true,
    limits: (name) => [{ key: name, perMinute: 600 }],
    run: (_args, { workspace: { identity, origin } }) => ({
      url: `${origin}/`,
      team: 'Simulated workspace',
      team_id: identity.teamId,
      user: BOT_NAME,
      user_id: identity.botUserId,
      bot_id: identity.botId,
      is_enterprise_install: false,
    }),
  },

  'users.info': {
    scope: 'users:read',
    limits: tier(4),
    run(args, { workspace }) {
      const user = workspace.users.get(args.user ?? '');
      if (!user) throw new Refusal('user_not_found');
      return { user: userOnWire(workspace, user) };
    },
  },

  'users.lookupByEmail': {
    scope: 'users:read.email',
    limits: tier(3),
    run({ email = '' }, { workspace }) {
      const colleagues = [...workspace.users.values()].filter(
        ({ id }) => workspace.teamOf(id) === workspace.identity.teamId,
      );
      const user = colleagues.find((colleague) => colleague.email?.toLowerCase() === email.toLowerCase());
      if (!user) throw new Refusal('users_not_found');
      return { user: userOnWire(workspace, user) };
    },
  },
};
