import type { Secrets } from '@onedoor/log';
import { WORKSPACE_ID } from './ids.ts';
import type { Approval } from './install-ticket.ts';

const SCOPE = 'platform:slack';
/** By workspace: the expiry of the last approval that was used. It outlasts an uninstall. */
const SPENT_SCOPE = 'platform:slack-approvals';

export interface Installation {
  workspace: string;
  name: string;
  botToken: string;
  scopes: string[];
  installedAtMs: number;
}

/** The workspaces that installed the app through OAuth, sealed in the store and mirrored in memory. */
export class Installations {
  readonly #secrets: Secrets;
  readonly #known = new Map<string, Installation>();
  /** The first workspace ever installed. It stays so after an uninstall, or owners' notices would go to another. */
  #first: string | undefined;
  #following: Promise<void> | undefined;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** Loads them, and keeps them current from then on. */
  follow(): Promise<void> {
    this.#following ??= this.#secrets
      .follow(SCOPE, (name, value) => this.#note(name, value))
      .catch((error) => {
        this.#following = undefined;
        throw error;
      });
    return this.#following;
  }

  /** With no workspace, the first one. */
  get(workspace: string | undefined): Installation | undefined {
    return this.#known.get(workspace ?? this.#first ?? '');
  }

  all(): Installation[] {
    return [...this.#known.values()];
  }

  /** Asks the store too, since another replica may have installed it a moment ago. */
  async has(workspace: string): Promise<boolean> {
    return this.#known.has(workspace) || (await this.#read(workspace)) !== undefined;
  }

  /** An install spends its approval, and every older one for that workspace. */
  async isSpent({ workspace, expiresAtMs }: Approval): Promise<boolean> {
    return expiresAtMs <= Number((await this.#secrets.get(SPENT_SCOPE, workspace)) ?? 0);
  }

  async add(installation: Installation, { expiresAtMs }: Approval): Promise<void> {
    const { workspace } = installation;
    if ((await this.#secrets.get(SCOPE, 'first')) === undefined) await this.#secrets.set(SCOPE, 'first', workspace);
    await this.#secrets.set(SCOPE, workspace, JSON.stringify(installation));
    await this.#secrets.set(SPENT_SCOPE, workspace, String(expiresAtMs));
  }

  /** Deletes its token, unless that is from a later install. */
  async forget(workspace: string, endedAtMs: number): Promise<void> {
    const installation = await this.#read(workspace);
    if (installation && installation.installedAtMs <= endedAtMs) await this.#secrets.delete(SCOPE, workspace);
  }

  async #read(workspace: string): Promise<Installation | undefined> {
    const sealed = WORKSPACE_ID.test(workspace) ? await this.#secrets.get(SCOPE, workspace) : undefined;
    return sealed === undefined ? undefined : JSON.parse(sealed);
  }

  #note(name: string, value: string | undefined): void {
    if (name === 'first') this.#first = value;
    else if (value === undefined) this.#known.delete(name);
    else this.#known.set(name, JSON.parse(value));
  }
}
