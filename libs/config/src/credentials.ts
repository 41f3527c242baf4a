import { type Definitions, type Driver, OnedoorError } from '@onedoor/contracts';
import type { Path } from './problems.ts';
import { type Environment, expand, mapStrings, type Variable, variablesIn } from './variables.ts';

/** The scope, in the sealed store, of credentials that were written in the config itself. */
const SEALED_SCOPE = 'config';

const SECRETIVE_NAME = /key|token|secret|passw|credential|auth|cookie/i;

export interface SecretStore {
  sign(purpose: string, text: string): string;
  set(scope: string, name: string, value: string): Promise<void>;
  get(scope: string, name: string): Promise<string | undefined>;
}

/** Some servers take their token in the address, or on the command line. */
function mayHoldCredential(path: Path): boolean {
  const [parent, key] = path.slice(-2).map(String);
  return /^(apiKey|url|baseUrl)$/.test(key ?? '') || /^(headers|env|args)$/.test(parent ?? '');
}

/** Moves credentials that are written out in the config to the sealed store, since the log never holds one. */
export async function sealCredentials(definitions: Definitions, secrets: SecretStore): Promise<Definitions> {
  const sealed = new Map<string, string>();
  const result = mapStrings(definitions, (text, path) => {
    if (!path.includes('driver') || !mayHoldCredential(path) || variablesIn(text).length > 0) return text;
    const name = secrets.sign('sealed-name', text);
    sealed.set(name, expand(text, String));
    return `\${sealed.${name}}`;
  });
  for (const [name, value] of sealed) {
    if ((await secrets.get(SEALED_SCOPE, name)) === undefined) await secrets.set(SEALED_SCOPE, name, value);
  }
  return result;
}

export interface ResolvedDriver {
  driver: Driver;
  /** The credentials in it, to be kept out of whatever the run reports. */
  credentials: string[];
}

/** A driver with its variables filled in for one owner. */
export async function resolveDriver(
  driver: Driver,
  owner: string,
  environment: Environment,
  secrets: SecretStore,
): Promise<ResolvedDriver> {
  const values = new Map<string, string>();
  const idOf = ({ scope, name }: Variable): string => `${scope}.${name}`;
  const { baseDir, ...settings } = driver;
  const wanted: Variable[] = [];
  mapStrings(settings, (text) => String(wanted.push(...variablesIn(text))));
  for (const variable of wanted) {
    const { scope, name } = variable;
    const value =
      scope === 'environment' ? environment[name] : await secrets.get(scope === 'owner' ? owner : SEALED_SCOPE, name);
    if (value === undefined) throw missing(variable, owner);
    values.set(idOf(variable), value);
  }

  const credentials = new Set<string>();
  const resolved = mapStrings(settings, (text, path) =>
    expand(text, (variable) => {
      const value = values.get(idOf(variable)) ?? '';
      // A server may echo the token without its "Bearer".
      if (variable.scope === 'owner' || isCredential(variable, path))
        credentials.add(value.replace(/^(Bearer|Basic) /i, ''));
      return value;
    }),
  );
  return { driver: { ...resolved, baseDir }, credentials: [...credentials, ...embeddedCredentials(resolved)] };
}

/** A password or token inside an address or a command line, which a server may echo alone. */
function embeddedCredentials(settings: object): string[] {
  const found: string[] = [];
  let before = '';
  mapStrings(settings, (text, path) => {
    if (!mayHoldCredential(path)) return text;
    const named = [text, before + text].flatMap((form) => [...form.matchAll(/(?:^|[?&])([\w-]+)=([^&#]*)/g)]);
    found.push(...named.flatMap(([, name = '', value = '']) => (SECRETIVE_NAME.test(name) ? [value] : [])));
    found.push(/\/\/[^/:@]*:([^/@]+)@/.exec(text)?.[1] ?? '');
    before = /^--?[\w-]+$/.test(text) ? `${text}=` : '';
    return text;
  });
  return found.filter(Boolean);
}

/** An `env` entry or an argument is as often a path or a setting, which must stay readable in results. */
function isCredential({ scope, name }: Variable, path: Path): boolean {
  return SECRETIVE_NAME.test(String(path.at(-1))) || (scope === 'environment' && SECRETIVE_NAME.test(name));
}

function missing({ scope, name }: Variable, owner: string): OnedoorError {
  const fixes: Record<Variable['scope'], string> = {
    environment: `${name} is not set where the runner runs. Set it in its environment, or in .env.`,
    owner: `${owner} has no secret ${name}. Store it with "onedoor secrets set ${name} --owner ${owner}".`,
    sealed: 'A credential from the config is missing from the sealed store. Run "onedoor apply".',
  };
  return new OnedoorError('config.unset_variable', fixes[scope]);
}
