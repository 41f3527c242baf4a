import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DEFAULT_CONFIG_FILE, loadConfig, readEnvironment } from '@onedoor/config';
import { Email, Handle, ModelSettings, OnedoorError } from '@onedoor/contracts';
import { stringify } from 'yaml';
import { z } from 'zod';
import { print } from '../output.ts';
import { PLATFORM_SETUPS } from '../setup/platforms.ts';
import { openQuestions, type Questions } from '../setup/questions.ts';
import { DEFAULT_DATA_DIR } from '../system/service-names.ts';

const ECHO_FILE = 'agent.mjs';
const ECHO = 'export default async function (turn) {\n  return `You said: ${turn.text}`;\n}\n';
const Secret = z.string().regex(/^[^\s']*$/, 'must have no spaces or quotes. Copy it again');
const PublicUrl = z
  .string()
  .refine((url) => !url || (url.startsWith('https://') && URL.canParse(url)), 'must start with https://');
const oneOf = (choices: string[]): z.ZodType<string> =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(choices, { error: `must be one of ${choices.join(', ')}` }));

type InitOptions = Partial<
  Record<'config' | 'owner' | 'agent' | 'provider' | 'model' | 'baseUrl' | 'platform' | 'url', string>
>;

/** With `--owner` it asks nothing. Secrets have no flags, since a command line is seen by other users. */
export async function init(options: InitOptions): Promise<void> {
  const file = resolve(options.config ?? DEFAULT_CONFIG_FILE);
  if (existsSync(file))
    throw new OnedoorError('cli.config_exists', `${file} exists already. Edit it, or move it away and start afresh.`);
  const questions = openQuestions(options.owner === undefined);
  await writeProject(file, options, questions).finally(questions.close);
}

async function writeProject(file: string, options: InitOptions, { ask }: Questions): Promise<void> {
  const folder = dirname(file);
  const owner = await ask({
    text: 'Your email address, as your chat platform knows it',
    ...{ name: '--owner', schema: Email, given: options.owner },
  });
  const handle = await ask({
    text: "Your agent's handle",
    ...{ name: '--agent', schema: z.string().toLowerCase().pipe(Handle), given: options.agent, otherwise: 'atlas' },
  });
  const model = await askForModel(options, ask);
  const platforms = [...Object.keys(PLATFORM_SETUPS), 'none'];
  const platform = await ask({
    text: `Where it should answer: ${platforms.join(', ')}`,
    ...{ name: '--platform', schema: oneOf(platforms), given: options.platform, otherwise: platforms[0] },
  });
  const setup = PLATFORM_SETUPS[platform];
  const text = 'The public address of this Onedoor, if it has one. Neither platform needs one';
  const url = (await ask({ text, name: '--url', schema: PublicUrl, given: options.url })) || undefined;

  const behaviour = model ? { instructions: 'You are a helpful co-worker.', model } : { module: `./${ECHO_FILE}` };
  const name = handle.charAt(0).toUpperCase() + handle.slice(1);
  const agents = { [handle]: { name, owner, ...behaviour } };
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, stringify({ url, admins: [owner], agents, [platform]: setup?.section(url) }), { flag: 'wx' });
  if (!model && !existsSync(join(folder, ECHO_FILE))) writeFileSync(join(folder, ECHO_FILE), ECHO);
  addLines(join(folder, '.gitignore'), ['.env', DEFAULT_DATA_DIR, ...(setup?.secretFiles ?? [])]);
  print(`Wrote ${file}.`);
  if (setup) print(`\n${setup.instructions(loadConfig({ file, runsAgents: false, withoutCredentials: true }))}\n`);

  const variables = { ...(model?.apiKey && { MODEL_API_KEY: "The model's API key" }), ...setup?.variables(url) };
  const [environment, envFile] = [readEnvironment(folder), join(folder, '.env')];
  const unset: string[] = [];
  addLines(envFile, []);
  for (const [variable, purpose] of Object.entries(variables)) {
    if (environment[variable]) continue;
    const value = await ask({ text: purpose, name: variable, schema: Secret, secret: true });
    addLines(envFile, [`${variable}=${value && `'${value}'`}`]);
    if (!value) unset.push(`  ${variable}: ${purpose}`);
  }
  if (unset.length > 0) print(`Fill these in, in ${envFile}:\n${unset.join('\n')}`);
  print('Next, "onedoor doctor" checks the set-up, and "onedoor up" starts it.');
}

async function askForModel(options: InitOptions, ask: Questions['ask']): Promise<ModelSettings | undefined> {
  const providers = [...ModelSettings.shape.provider.options, 'none'];
  const provider = await ask({
    text: `Its model's provider: ${providers.join(', ')}. With none, it echoes`,
    ...{
      name: '--provider',
      schema: oneOf(providers),
      given: options.provider,
      otherwise: options.model ? '' : 'none',
    },
  });
  if (provider === 'none') return undefined;
  const ModelId = z.string().min(1, 'must name the model, as its provider does');
  const id = await ask({ text: "The model's id", name: '--model', schema: ModelId, given: options.model });
  if (provider !== 'openai-compatible')
    return ModelSettings.parse({ provider, id, apiKey: '${MODEL_API_KEY}', baseUrl: options.baseUrl });
  const baseUrl = await ask({
    text: "The address of the model's server",
    schema: z.url({ protocol: /^https?$/, error: 'must start with https:// or http://' }),
    ...{ name: '--base-url', given: options.baseUrl, otherwise: 'http://127.0.0.1:11434/v1' },
  });
  return { provider, id, baseUrl };
}

/** Keeps what the file holds. A new one is for this user alone. */
function addLines(path: string, lines: string[]): void {
  const old = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const present = old.split('\n').map((line) => line.trim());
  const added = lines.filter((line) => !present.includes(line)).map((line) => `${line}\n`);
  appendFileSync(path, (old === '' || old.endsWith('\n') ? '' : '\n') + added.join(''), { mode: 0o600 });
}
