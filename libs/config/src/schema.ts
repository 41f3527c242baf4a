import { Email, Handle, MAX_RETRIES, McpSettings, ModelSettings, messageOf, RemoteSettings } from '@onedoor/contracts';
import { z } from 'zod';
import { Automations, TypeAutomations, Watches } from './automations.ts';
import { GchatSection } from './gchat-section.ts';
import { listeningShape } from './listening.ts';
import { renderRoomName } from './room-name.ts';
import { SignIn } from './sign-in.ts';
import { CatchUpSection, SlackSection } from './slack-section.ts';
import { Amount, anyCase, Duration, HttpUrl, oneOrMany, People, Size, Switch, Text, Timeout, Whole } from './values.ts';
import { Workflows } from './workflows/compile.ts';

const WAYS_TO_ANSWER = ['model', 'module', 'a2a', 'agui'] as const;

const Scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'must be text' }).transform(String);
/** Variables in it are expanded later, by the runner. */
const Address = Text.refine(
  (url) => url.includes('${') || HttpUrl.safeParse(url).success,
  'must be a URL that starts with https:// or http://',
);

const Model = ModelSettings.extend({
  provider: anyCase(ModelSettings.shape.provider),
  id: Text,
  apiKey: Text.optional(),
  baseUrl: Address.optional(),
}).superRefine((model, context) => {
  if (model.baseUrl) return;
  const fault =
    model.provider === 'openai-compatible'
      ? 'needs a baseUrl, such as "http://127.0.0.1:11434/v1"'
      : !model.apiKey && 'needs an apiKey, such as "${MY_KEY}". Onedoor uses no key that the file does not name';
  if (fault) context.addIssue(fault);
});

const Mcp = McpSettings.extend({
  url: Address.optional(),
  args: z.array(Scalar).optional(),
  env: z.record(z.string(), Scalar).optional(),
}).refine(({ url, command }) => !url !== !command, 'needs either a url or a command');

const Remote = RemoteSettings.extend({ url: Address, idempotent: Switch.optional() });

const Approval = z.preprocess(
  (value) => (typeof value === 'object' ? value : { required: value }),
  z.strictObject({
    required: Switch.default(true),
    approvers: People.optional(),
    expires: Duration.optional(),
    headless: Switch.optional(),
  }),
);

const Access = z.union([anyCase(z.enum(['workspace', 'anyone'])), People], {
  error: 'must be "workspace", "anyone" or a list of email addresses',
});

const agentLimits = {
  toolCallsPerRun: Whole(0).optional(),
  repeatedCalls: Whole(1).optional(),
  concurrentRuns: Whole(1).optional(),
  tokensPerDay: Whole(1).optional(),
  costPerDay: Amount.optional(),
};

/** The keys that a runner reads. Their variables stay unexpanded in the log. */
export const driverShape = {
  instructions: z.string().optional(),
  model: Model.optional(),
  module: Text.optional(),
  a2a: Remote.optional(),
  agui: Remote.optional(),
  tools: oneOrMany(Text).optional(),
  mcp: z
    .record(z.string().regex(/^[A-Za-z][\w-]{0,23}$/, 'must be up to 24 letters, digits, "-" or "_"'), Mcp)
    .optional(),
  skills: oneOrMany(Text).optional(),
};

const RoomName = Text.superRefine((template, context) => {
  try {
    renderRoomName(template, { id: 'id', name: 'name', type: 'type', owner: 'owner' });
  } catch (error) {
    context.addIssue(`is not a template of id, name, type and owner, such as "market-{{ id }}" (${messageOf(error)})`);
  }
});

const Channel = z.preprocess(
  (value) => (typeof value === 'object' ? value : { enabled: value }),
  z.strictObject({
    enabled: Switch.default(true),
    name: RoomName.default('agent-{{ name }}'),
    visibility: anyCase(z.enum(['private', 'public'])).default('private'),
    room: Text.max(100).optional(),
    create: anyCase(z.enum(['at-birth', 'on-request'])).default('at-birth'),
  }),
);

const { instructions, model, tools, mcp, skills } = driverShape;
const Desk = z.strictObject({
  ...{ instructions, model, tools, mcp, skills },
  operators: z
    .union([anyCase(z.literal('room')), People], { error: 'must be "room" or a list of email addresses' })
    .optional(),
  approvals: z.record(z.string(), Approval).optional(),
});

const Behaviour = z.strictObject({
  ...listeningShape,
  ...driverShape,
  channel: Channel.prefault({}),
  desk: Desk.optional(),
  icon: Text.regex(
    /^(:[\w+'-]+:|https?:\/\/\S+)$/,
    'must be an emoji such as ":robot_face:", or the URL of an image',
  ).optional(),
  access: Access.optional(),
  timeout: Timeout.optional(),
  maxRetries: Whole(0, MAX_RETRIES).optional(),
  limits: z.strictObject(agentLimits).optional(),
  approvals: z.record(z.string(), Approval).optional(),
  delegates: oneOrMany(anyCase(Handle)).optional(),
});
export type Behaviour = z.infer<typeof Behaviour>;

function checkBehaviour(behaviour: Behaviour, context: z.RefinementCtx): void {
  const ways = WAYS_TO_ANSWER.filter((way) => behaviour[way]);
  if (ways.length !== 1) {
    context.addIssue(
      `needs exactly one of ${WAYS_TO_ANSWER.join(', ')}${ways.length > 1 ? `, and has ${ways.join(' and ')}` : ''}`,
    );
  }
  if (behaviour.desk && !(behaviour.desk.model ?? behaviour.model)) {
    context.addIssue({ code: 'custom', path: ['desk'], message: 'needs a model, since the agent has none to lend it' });
  }
  for (const key of ['tools', 'mcp', 'skills', 'delegates', 'reads'] as const) {
    if (behaviour[key] && !behaviour.model)
      context.addIssue({ code: 'custom', path: [key], message: 'works only with a model. Remove it, or add one' });
  }
}

const Agent = Behaviour.extend({ name: Text.max(80).optional(), owner: Email, default: Switch.optional() });

export const ConfigFile = z.strictObject({
  url: HttpUrl.optional(),
  admins: People.default([]),
  signIn: SignIn.optional(),
  limits: z.strictObject({ runsPerPersonPerMinute: Whole(1).default(30), ...agentLimits }).prefault({}),
  agents: z.record(Handle, Agent.superRefine(checkBehaviour)).default({}),
  types: z
    .record(Handle, Behaviour.extend({ automations: TypeAutomations.optional() }).superRefine(checkBehaviour))
    .default({}),
  automations: Automations.default({}),
  workflows: Workflows,
  watches: Watches.prefault({}),
  slack: SlackSection.optional(),
  gchat: GchatSection.optional(),
  catchUp: CatchUpSection,
  delivery: z
    .strictObject({ maxAge: Duration.prefault('24h'), previewsPerMinute: Whole(0, 100_000).default(20) })
    .prefault({}),
  retention: Duration.optional(),
  storage: z.strictObject({ size: Size.prefault('8GB'), replicas: Whole(1, 5).default(1) }).prefault({}),
});
export type ConfigFile = z.infer<typeof ConfigFile>;
