import { z } from 'zod';
import { Duration, HttpUrl, Switch, Text, Whole } from './values.ts';

const CatchUp = z.preprocess(
  (value) => (typeof value === 'object' ? value : { enabled: value }),
  z.strictObject({ enabled: Switch.default(true), maxAge: Duration.prefault('24h') }),
);

export const CatchUpSection = CatchUp.prefault({});

export const SlackSection = z
  .strictObject({
    botToken: Text.optional(),
    signingSecret: Text.optional(),
    appToken: Text.optional(),
    // Unquoted, YAML reads it as a number and drops digits.
    clientId: z.string({ error: 'must be text. Put it in quotes' }).pipe(Text).optional(),
    clientSecret: Text.optional(),
    mainWorkspace: Text.toUpperCase().optional(),
    connections: Whole(1, 10).default(1),
    apiUrl: HttpUrl.default('https://slack.com/api/'),
  })
  .superRefine(({ botToken, signingSecret, appToken, clientId, clientSecret }, context) => {
    if (!signingSecret && !appToken)
      context.addIssue('needs an appToken, for Socket Mode, or a signingSecret, for events over HTTP');
    if (botToken && (clientId || clientSecret))
      context.addIssue(
        'has both a botToken and OAuth keys. Keep the botToken for one workspace, or the keys for several',
      );
    if (!botToken && !(clientId && clientSecret))
      context.addIssue('needs a botToken, or a clientId and a clientSecret to install through OAuth');
  });
export type SlackSection = z.infer<typeof SlackSection>;
