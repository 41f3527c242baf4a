import { pageOf, type Route, route } from './route.ts';
import { ApiError, type Space, type World, wireSpace } from './world.ts';

const READ_SPACE = { scopes: ['chat.bot', 'chat.app.spaces'], quota: 'read' as const };
const READ_MEMBERS = { scopes: ['chat.bot', 'chat.app.memberships'], quota: 'read' as const };
const WRITE_MEMBERS = { scopes: ['chat.app.memberships'] };

interface Draft {
  displayName?: string;
  customer?: string;
  spaceDetails?: { description?: string };
}

function checkDetails({ spaceDetails }: Draft): void {
  if ((spaceDetails?.description?.length ?? 0) > 150) throw new ApiError(400, 'The description is too long.');
}

/** It names the person by number, and never by address. */
function membershipOf(world: World, space: Space, key: string): object {
  const person = world.person(key);
  const membership = person && space.members.get(person.name);
  if (!person || !membership) throw new ApiError(404, 'Membership not found.');
  return {
    ...membership,
    name: `${space.name}/members/${person.name.slice('users/'.length)}`,
    member: { name: person.name, displayName: person.displayName, type: 'HUMAN' },
    affiliation: world.options.tellsAffiliation ? (person.external ? 'EXTERNAL' : 'INTERNAL') : undefined,
  };
}

const memberIn = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

export const SPACE_ROUTES: Route[] = [
  route('spaces.list', 'GET /v1/spaces', { scopes: ['chat.bot'] }, ({ spaces }, { query }) =>
    pageOf('spaces', [...spaces.values()].filter(({ hasApp }) => hasApp).map(wireSpace), query),
  ),

  route('spaces.get', 'GET /v1/(spaces/*)', READ_SPACE, (world, { name }) => wireSpace(world.space(name))),

  route(
    'spaces.findDirectMessage',
    'GET /v1/spaces:findDirectMessage',
    { scopes: ['chat.bot'] },
    (world, { query }) => {
      const user = query.name ?? '';
      if (user.includes('@')) throw new ApiError(400, 'An address can stand for a user only with user authentication.');
      const space = [...world.spaces.values()].find(
        (one) => one.spaceType === 'DIRECT_MESSAGE' && one.members.has(user),
      );
      if (!space) throw new ApiError(404, 'No direct message exists.');
      return wireSpace(space);
    },
  ),

  route<Draft>('spaces.create', 'POST /v1/spaces', { scopes: ['chat.app.spaces'] }, (world, { query, body }) => {
    const { remembersSpaceRequests, caseSensitiveNames } = world.options;
    const first = remembersSpaceRequests && world.requests.get(query.requestId ?? '');
    if (first) return { ...body, ...first };
    const { displayName, customer, spaceDetails } = body;
    if (!customer || !displayName || displayName.length > 128) throw new ApiError(400, 'Invalid name or customer.');
    checkDetails(body);
    const plain = (text = ''): string => (caseSensitiveNames ? text : text.toLowerCase());
    if ([...world.spaces.values()].some((other) => plain(other.displayName) === plain(displayName)))
      throw new ApiError(409, 'A space with this name already exists.');
    const space = world.addSpace({ displayName, spaceDetails, madeByApp: true });
    if (query.requestId) world.requests.set(query.requestId, { name: space.name });
    world.emit('spaceMade', space);
    return wireSpace(space);
  }),

  route<Draft>(
    'spaces.patch',
    'PATCH /v1/(spaces/*)',
    { scopes: ['chat.app.spaces'], quota: 'write' },
    (world, { name, query, body }) => {
      if (query.updateMask !== 'space_details') throw new ApiError(400, 'Invalid update mask.');
      checkDetails(body);
      return wireSpace(Object.assign(world.space(name), { spaceDetails: body.spaceDetails }));
    },
  ),

  route('members.list', 'GET /v1/(spaces/*)/members', READ_MEMBERS, (world, { name, query }) => {
    const space = world.space(name);
    return pageOf(
      'memberships',
      [...space.members.keys()].map((user) => membershipOf(world, space, user)),
      query,
    );
  }),

  route('members.get', 'GET /v1/(spaces/*/members/*)', READ_MEMBERS, (world, { name }) =>
    membershipOf(world, world.space(name), memberIn(name)),
  ),

  route<{ member: { name: string } }>(
    'members.create',
    'POST /v1/(spaces/*)/members',
    WRITE_MEMBERS,
    (world, { name, body }) => {
      const [space, person] = [world.space(name), world.person(body.member.name)];
      if (!person) throw new ApiError(404, 'User not found.');
      if (person.external) throw new ApiError(403, 'An app cannot add people from outside the organization.');
      const { autoAccept, repeatedMember } = world.options;
      if (!space.members.has(person.name))
        space.members.set(person.name, { role: 'ROLE_MEMBER', state: autoAccept ? 'JOINED' : 'INVITED' });
      else if (repeatedMember === 'conflict') throw new ApiError(409, 'The membership already exists.');
      return membershipOf(world, space, person.name);
    },
  ),

  route<{ role: string }>(
    'members.patch',
    'PATCH /v1/(spaces/*/members/*)',
    WRITE_MEMBERS,
    (world, { name, query, body }) => {
      const space = world.space(name);
      if (query.updateMask !== 'role') throw new ApiError(400, 'Invalid update mask.');
      if (!space.madeByApp) throw new ApiError(403, 'An app changes roles only in spaces that it created.');
      const membership = space.members.get(world.person(memberIn(name))?.name ?? '');
      if (membership) membership.role = body.role;
      return membershipOf(world, space, memberIn(name));
    },
  ),
];
