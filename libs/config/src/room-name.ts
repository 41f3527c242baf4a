import { Liquid } from 'liquidjs';

/** Made on first use, since that loads the locale's data. */
let liquid: Liquid | undefined;

export interface RoomNameValues {
  id: string;
  name: string;
  type: string;
  owner: string;
}

export function renderRoomName(template: string, values: RoomNameValues): string {
  // No file may be read, and a value is never evaluated as a template.
  liquid ??= new Liquid({ strictVariables: true, strictFilters: true, templates: {} });
  return liquid.parseAndRenderSync(template, values);
}
