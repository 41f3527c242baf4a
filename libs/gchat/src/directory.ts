import { Email, type Person } from '@onedoor/contracts';
import { LRUCache } from 'lru-cache';
import { unless } from './faults.ts';
import type { Chat, Google } from './google.ts';
import { keyOfEmail, keyOfSelf, keyOfUser, SCOPE, type Store } from './store.ts';
import type { Space, User } from './wire.ts';

const MEMORY = { max: 50_000, ttl: 10 * 60_000 };
/** A space allows 15 reads a second. The addresses that are left over are tried at the next look-up. */
const MAX_LINKED_AT_ONCE = 10;
/** A turn, or an acknowledgement, waits for these. */
const LOOKUP = { timeout: 3000 };

interface Known extends Partial<Person> {
  /** Where they were first seen. */
  space?: string;
}

/**
 * Who is who. Google has no look-up of people for an app, and tells an address only with an interaction.
 * So whichever service learns something writes it down for the others.
 */
export class Directory {
  readonly #google: Google;
  readonly #store: Store;
  readonly #noted = new LRUCache<string, Promise<void>>(MEMORY);
  readonly #outsiders = new LRUCache<string, boolean>(MEMORY);
  readonly #tried = new LRUCache<string, true>(MEMORY);
  #self: string | undefined;

  constructor(google: Google, store: Store) {
    this.#google = google;
    this.#store = store;
  }

  async self(): Promise<string | undefined> {
    this.#self ??= await this.#store.get(SCOPE, keyOfSelf(this.#google.settings.projectNumber));
    return this.#self;
  }

  async noteSelf(user: string): Promise<void> {
    if (this.#self !== user) await this.#store.set(SCOPE, keyOfSelf(this.#google.settings.projectNumber), user);
    this.#self = user;
  }

  note({ name: user, displayName, email: given }: User, space: string): Promise<void> {
    return this.#once(`${user} ${displayName} ${given}`, async () => {
      const [old, email] = [await this.#known(user), Email.safeParse(given).data];
      const known = { name: displayName ?? old?.name, email: email ?? old?.email, space };
      if (email) await this.#store.set(SCOPE, keyOfEmail(this.#store, email), user);
      // Apart, so that a replica that saw no address cannot write over one that did.
      if (email || !old?.email) await this.#store.set(SCOPE, keyOfUser(user, !!email), JSON.stringify(known));
    });
  }

  userOf(email: string): Promise<string | undefined> {
    return this.#store.get(SCOPE, keyOfEmail(this.#store, email));
  }

  async person(user: string): Promise<Person | undefined> {
    let known = await this.#known(user);
    if (known?.space && !known.email) {
      const [membership] = await Promise.all([this.membership(known.space, user), this.#linkConfig(known.space)]);
      known = await this.#known(user);
      return { name: known?.name ?? membership?.member?.displayName ?? user, email: known?.email };
    }
    return known && { name: known.name ?? user, email: known.email };
  }

  /** By a user's name or an address. Google's answer ties that address to its user, which is noted. */
  async membership(space: string, who: string): Promise<Chat.Schema$Membership | undefined> {
    const name = `${space}/members/${who.replace(/^users\//, '')}`;
    const chat = await this.#google.chat();
    const found = (await chat.spaces.members.get({ name }, LOOKUP).catch(unless(400, 403, 404)))?.data;
    if (who.includes('@')) await this.link(space, who, found);
    return found;
  }

  async link(space: string, email: string, { member }: Chat.Schema$Membership = {}): Promise<void> {
    if (member?.name)
      await this.note({ name: member.name, displayName: member.displayName ?? undefined, email }, space);
  }

  /** `described` is the space as an interaction gave it. Where nothing tells, they are an outsider. */
  async isOutsider(user: User, space: string, described?: Space): Promise<boolean> {
    const { domains } = this.#google.settings;
    const isForeign = (email: string): boolean => !domains.includes(email.slice(email.indexOf('@') + 1).toLowerCase());
    if (user.email && domains.length > 0) return isForeign(user.email);

    const judge = async (): Promise<boolean> => {
      const email = (await this.#known(user.name))?.email;
      if (email && domains.length > 0) return isForeign(email);
      const affiliation = (await this.membership(space, user.name))?.affiliation;
      if (affiliation?.endsWith('TERNAL')) return affiliation !== 'INTERNAL';
      const chat = await this.#google.chat();
      const room = described ?? (await chat.spaces.get({ name: space }, LOOKUP).catch(unless(403, 404)))?.data;
      return !room || room.externalUserAllowed === true;
    };
    const key = `${space} ${user.name}`;
    if (!this.#outsiders.has(key)) this.#outsiders.set(key, await judge());
    return this.#outsiders.get(key) ?? true;
  }

  /** Someone who has never called the app can still be found to be a person whom the config names. */
  async #linkConfig(space: string): Promise<void> {
    const untried = this.#google.settings.people.filter((email) => !this.#tried.has(`${space} ${email}`));
    const tryOne = async (email: string): Promise<void> => {
      if (!(await this.userOf(email))) await this.membership(space, email);
      this.#tried.set(`${space} ${email}`, true);
    };
    await Promise.all(untried.slice(0, MAX_LINKED_AT_ONCE).map(tryOne));
  }

  async #known(user: string): Promise<Known | undefined> {
    const read = (named: boolean): Promise<string | undefined> => this.#store.get(SCOPE, keyOfUser(user, named));
    const json = (await read(true)) ?? (await read(false));
    return json === undefined ? undefined : JSON.parse(json);
  }

  #once(key: string, write: () => Promise<void>): Promise<void> {
    const started = this.#noted.get(key);
    if (started) return started;
    const writing = write();
    this.#noted.set(key, writing);
    writing.catch(() => this.#noted.delete(key));
    return writing;
  }
}
