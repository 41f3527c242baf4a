import { Liquid } from 'liquidjs';

/** No file may be read, and a value is never evaluated as a template. */
const liquid = new Liquid({ strictVariables: true, strictFilters: true, templates: {} });

export interface RoomNameValues {
  id: string;
  name: string;
  type: string;
  owner: string;
}

export function renderRoomName(template: string, values: RoomNameValues): string {
  return liquid.parseAndRenderSync(template, values);
}
