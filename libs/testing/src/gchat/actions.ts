import type { Events } from './events.ts';
import { APP, type Message, newId, type Person, type Space, TOPIC, type World } from './world.ts';

interface Where {
  space: string;
  user: string;
}

export interface Saying extends Where {
  /** `@Name` mentions the app, or a person. */
  text: string;
  thread?: string;
  /** Without `data`, it is a Drive file. */
  files?: { name: string; type: string; data?: Uint8Array }[];
}

interface Button {
  text: string;
  onClick: { action?: { function: string; parameters: { key: string; value: string }[] } };
}
type Cards = { card: { sections: { widgets: { buttonList?: { buttons: Button[] } }[] }[] } }[];

/** What people do in Google Chat, and what Google does by itself. */
export class Actions {
  readonly #world: World;
  readonly #events: Events;

  constructor(world: World, events: Events) {
    this.#world = world;
    this.#events = events;
  }

  /** `acknowledged` is false if Google tells the app nothing of it. */
  say(saying: Saying): { message: Message; thread: string; acknowledged: Promise<boolean> } {
    const { space, person } = this.#find(saying);
    const message = this.#write(saying);
    const calls = space.spaceType !== 'SPACE' || saying.text.includes(`@${APP.displayName}`);
    const copies = [
      async () => calls && space.hasApp && this.#events.interact({ type: 'MESSAGE', space, person, message }),
      () => this.#events.overhear(space, [message]),
    ];
    if (this.#world.options.firstCopy === 'subscription') copies.reverse();
    const deliver = async (): Promise<boolean> => [await copies[0]?.(), await copies[1]?.()].includes(true);
    return { message, thread: message.thread.name, acknowledged: deliver() };
  }

  /** They reach the subscription as one batch event. Gives their threads. */
  async sayAtOnce(where: Where, texts: string[]): Promise<string[]> {
    const messages = texts.map((text) => this.#write({ ...where, text }));
    await this.#events.overhear(this.#find(where).space, messages);
    return messages.map(({ thread }) => thread.name);
  }

  command(where: Where, commandName: string, argumentText?: string): Promise<boolean> {
    const { space, person } = this.#find(where);
    const message = this.#world.addMessage(space, {
      ...{ sender: { name: person.name, type: 'HUMAN' }, privateMessageViewer: { name: person.name } },
      ...{ text: [commandName, argumentText].join(' ').trim(), argumentText, slashCommand: { commandId: '1' } },
      annotations: [{ type: 'SLASH_COMMAND', slashCommand: { commandName, bot: APP } }],
    });
    return this.#events.interact({ type: 'APP_COMMAND', space, person, message });
  }

  /** An add-on's click is lost unless its function is where the add-on is reached. */
  async click(message: Message, label: string, user: string): Promise<boolean> {
    const widgets = ((message.cardsV2 ?? []) as Cards).flatMap(({ card }) =>
      card.sections.flatMap((one) => one.widgets),
    );
    const action = widgets.flatMap(({ buttonList }) => buttonList?.buttons ?? []).find(({ text }) => text === label)
      ?.onClick.action;
    if (!action) throw new Error(`The message has no button "${label}".`);
    const { format, connection } = this.#world.options;
    if (format === 'add-on' && action.function !== (connection === 'http' ? this.#events.endpoint : TOPIC))
      return false;
    const parameters = Object.fromEntries(action.parameters.map(({ key, value }) => [key, value]));
    const where = this.#find({ space: message.name.split('/', 2).join('/'), user });
    return this.#events.interact({ type: 'CARD_CLICKED', ...where, message, parameters });
  }

  /** With `text` the app is added by a mention: one event for a classic app, and two for an add-on. */
  async addApp(where: Where, text?: string): Promise<string | undefined> {
    const found = this.#find(where);
    found.space.hasApp = true;
    const message = text === undefined ? undefined : this.#write({ ...where, text });
    const isClassic = this.#world.options.format === 'classic';
    await this.#events.interact({ type: 'ADDED_TO_SPACE', ...found, message: isClassic ? message : undefined });
    if (message && !isClassic) await this.#events.interact({ type: 'MESSAGE', ...found, message });
    return message?.thread.name;
  }

  removeApp(where: Where): Promise<boolean> {
    const found = this.#find(where);
    found.space.hasApp = false;
    return this.#events.interact({ type: 'REMOVED_FROM_SPACE', ...found });
  }

  /** Stops a space's subscription at once, and gives the function that tells the app. */
  lapse(space: string, how: 'suspended' | 'expired'): () => Promise<boolean> {
    const subscription = this.#world.subscriptionTo(space);
    if (!subscription) throw new Error(`${space} has no subscription.`);
    Object.assign(subscription, how === 'expired' ? { expiresAtMs: 0 } : { state: 'SUSPENDED' });
    const key = this.#world.options.lifecycleKeys === 'camelCase' ? 'targetResource' : 'target_resource';
    const data = { subscription: { name: subscription.name, [key]: `//chat.googleapis.com/${space}` } };
    return () => this.#events.topic.publish(data, { 'ce-type': `google.workspace.events.subscription.v1.${how}` });
  }

  #find(where: Where): { space: Space; person: Person } {
    const [space, person] = [this.#world.spaces.get(where.space), this.#world.person(where.user)];
    if (!space || !person) throw new Error(`The simulator has no ${space ? where.user : where.space}.`);
    return { space, person };
  }

  #write({ text, thread, files, ...where }: Saying): Message {
    const { space, person } = this.#find(where);
    const lengthOf = (part: string): number =>
      this.#world.options.annotationUnit === 'utf-16' ? part.length : [...part].length;
    const everyone = [APP, ...[...this.#world.people.values()].map((one) => ({ ...one, type: 'HUMAN' }))];
    const annotations = everyone.flatMap(({ name, displayName, type }) => {
      const at = text.indexOf(`@${displayName}`);
      const span = { startIndex: lengthOf(text.slice(0, at)) || undefined, length: lengthOf(displayName) + 1 };
      return at < 0 ? [] : [{ type: 'USER_MENTION', ...span, userMention: { user: { name, type }, type: 'MENTION' } }];
    });
    const attachment = files?.map(({ name: contentName, type: contentType, data }) => {
      const resourceName = `${newId()}/data+=`;
      if (!data) return { contentName, contentType, source: 'DRIVE_FILE', driveDataRef: { driveFileId: newId() } };
      this.#world.media.set(resourceName, data);
      return { contentName, contentType, source: 'UPLOADED_CONTENT', attachmentDataRef: { resourceName } };
    });
    const argumentText = text.replaceAll(`@${APP.displayName}`, '') || undefined;
    const sender = { name: person.name, type: 'HUMAN' };
    return this.#world.addMessage(space, { sender, text, argumentText, annotations, attachment }, thread);
  }
}
