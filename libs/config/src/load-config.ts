import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Definitions, OnedoorError } from '@onedoor/contracts';
import { crossProblems, definitionsOf, driverStringsOf } from './definitions.ts';
import { GCHAT_STAND_INS, type GchatSettings, gchatSettingsOf } from './gchat-section.ts';
import { type OwnSecret, ownSecretAt } from './own-secrets.ts';
import { type Path, type Problem, problemsOf, wordIssue } from './problems.ts';
import { readText } from './read-text.ts';
import { ConfigFile, driverShape } from './schema.ts';
import {
  type Environment,
  envFileOf,
  expand,
  mapStrings,
  readEnvironment,
  type Variable,
  variablesIn,
} from './variables.ts';
import { webhookSecretsOf } from './workflows/compile.ts';
import { type LineProblem, readYaml } from './yaml-source.ts';

export const DEFAULT_CONFIG_FILE = 'onedoor.yaml';

export interface Config
  extends Pick<ConfigFile, 'url' | 'signIn' | 'slack' | 'catchUp' | 'delivery' | 'retention' | 'storage'> {
  /** Undefined when there is no file, and the guide runs. */
  file: string | undefined;
  environment: Environment;
  gchat?: GchatSettings;
  definitions: Definitions;
  /** By workflow. */
  webhookSecrets: Map<string, string>;
  /** Those of Onedoor's own secrets that are in reach of this process, whether or not it needs them. */
  secretValues: string[];
  /** The files whose change calls for loading it again. */
  sources: string[];
}

export interface LoadOptions {
  /** A file that is named must exist. The default one need not. */
  file: string | undefined;
  /** Whether agents run on this machine, so that their files and variables must be here. */
  runsAgents: boolean;
  /** For before the platform's app exists: a credential that is not set yet is no fault. */
  withoutCredentials?: boolean;
  /** The only ones of Onedoor's own secrets to resolve. By default, all. */
  secrets?: OwnSecret[];
}

export function loadConfig({ file: named, runsAgents, withoutCredentials, secrets }: LoadOptions): Config {
  const path = resolve(named ?? DEFAULT_CONFIG_FILE);
  const baseDir = dirname(path);
  const present = named !== undefined || existsSync(path);
  const source = readYaml(present ? readText(path) : '');
  const refuse = (problems: LineProblem[]): never => {
    const lines = problems
      .sort((a, b) => a.line - b.line)
      .map(({ line, message }) => `${named ?? DEFAULT_CONFIG_FILE}:${line}: ${message}`);
    throw new OnedoorError('config.invalid', [...new Set(lines)].join('\n'));
  };
  const refuseKeys = (problems: Problem[]): never =>
    refuse(
      problems.map(({ path: at, message }) => ({
        line: source.lineOf(at),
        message: `${at.join('.') || 'The file'} ${message}`,
      })),
    );
  if (source.syntaxProblems.length > 0) refuse(source.syntaxProblems);

  const environment = readEnvironment(baseDir);
  const problems: Problem[] = [];
  const lookUp = (at: Path, { scope, name }: Variable): string => {
    const value = scope === 'environment' ? environment[name] : undefined;
    if (!value && withoutCredentials && /(Token|Secret|clientId)$/.test(String(at.at(-1)))) return 'unset';
    if (!value && withoutCredentials && at[0] === 'gchat') return GCHAT_STAND_INS[String(at[1])] ?? 'unset';
    if (!value) problems.push({ path: at, message: unsetVariable(scope, name, environment) });
    return value ?? '';
  };
  const secretValues: string[] = [];
  const data = mapStrings(withoutEmptyKeys(source.data), (text, at) => {
    const secret = ownSecretAt(at);
    if (secret) secretValues.push(text, ...variablesIn(text).flatMap(({ name }) => environment[name] ?? []));
    // Random, so that nothing could be signed with it if it were ever used.
    if (secret && secrets && !secrets.includes(secret)) return `withheld-${randomUUID()}`;
    return isInDriver(at) ? text : expand(text, (variable) => lookUp(at, variable));
  });
  if (problems.length > 0) refuseKeys(problems);

  const parsed = ConfigFile.safeParse(data, { error: wordIssue });
  if (!parsed.success) return refuseKeys(problemsOf(parsed.error));
  problems.push(...crossProblems(parsed.data));

  const isWithheld = secrets && !secrets.includes('gchat.credentials');
  const gchat = gchatSettingsOf(parsed.data, baseDir, withoutCredentials || isWithheld);
  if (typeof gchat === 'string') return refuseKeys([...problems, { path: ['gchat', 'credentials'], message: gchat }]);

  const sources = [path, envFileOf(baseDir), ...(gchat?.account.file ? [gchat.account.file] : [])];
  for (const { at, text, isFile } of runsAgents ? driverStringsOf(parsed.data) : []) {
    const expanded = expand(text, (variable) => (variable.scope === 'owner' ? '' : lookUp(at, variable)));
    if (!isFile) continue;
    const file = resolve(baseDir, expanded);
    if (existsSync(file)) sources.push(file);
    else
      problems.push({
        path: at,
        message: `names ${file}, which does not exist. Paths are relative to the config file`,
      });
  }
  if (problems.length > 0) refuseKeys(problems);

  const { url, signIn, slack, catchUp, delivery, retention, storage } = parsed.data;
  const definitions = definitionsOf(parsed.data, baseDir);
  return {
    file: present ? path : undefined,
    environment,
    url,
    signIn,
    slack,
    gchat,
    catchUp,
    delivery,
    retention,
    storage,
    definitions,
    webhookSecrets: webhookSecretsOf(parsed.data.workflows),
    secretValues,
    sources,
  };
}

function isInDriver([section, , ...rest]: Path): boolean {
  const key = rest[0] === 'desk' ? rest[1] : rest[0];
  return (section === 'agents' || section === 'types') && Object.hasOwn(driverShape, key ?? '');
}

/** A section whose lines are all commented out is as good as absent. An empty `access` must not become an open one. */
function withoutEmptyKeys(data: unknown): unknown {
  if (typeof data !== 'object' || data === null || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null));
}

function unsetVariable(scope: Variable['scope'], name: string, environment: Environment): string {
  if (scope !== 'environment')
    return `uses \${${scope}.${name}}, which works only in the settings that an agent runs with`;
  const near = Object.keys(environment).find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  const fix = near
    ? `Letter case matters: ${near} is set`
    : `Set it in the environment, or add a line ${name}=… to .env`;
  return `uses \${${name}}, which is not set. ${fix}`;
}
