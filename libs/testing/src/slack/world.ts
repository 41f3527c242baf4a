import type { EventsApi } from './events-api.ts';
import type { Workspace } from './workspace.ts';

/** What an action needs, whether a person or the bot takes it: the state, and a way to tell the app. */
export interface World {
  workspace: Workspace;
  events: EventsApi;
  echoes: boolean;
}
