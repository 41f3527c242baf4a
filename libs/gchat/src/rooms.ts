import { type FoundRoom, messageOf, type RoomFault, type Rooms, type Signer } from '@onedoor/contracts';
import type { Directory } from './directory.ts';
import { faultOf, hasStatus, needsApproval, patiently, unless } from './faults.ts';
import type { Google } from './google.ts';
import { AmbiguousError, findSpace, listSpaces, type Space } from './spaces.ts';

const MAX_DESCRIPTION_LENGTH = 150;
const RETIRED = 'This agent is retired, and no longer answers here.';

const refused = (cause: string): RoomFault => ({ kind: 'refused', cause });
const found = ({ name, displayName }: Space): FoundRoom => ({
  kind: 'found',
  room: name ?? '',
  name: displayName || (name ?? ''),
});
const descriptionOf = (topic: string): string => topic.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed();

function roomFaultOf(error: unknown): RoomFault {
  if (error instanceof AmbiguousError || hasStatus(error, 400)) return refused(messageOf(error));
  const fault = faultOf(error);
  return { kind: 'failed', cause: 'cause' in fault ? fault.cause : 'Google asked us to slow down.' };
}

function spaceFaultOf(error: unknown): RoomFault {
  return hasStatus(error, 403)
    ? refused(
        `${messageOf(error)} ${needsApproval('chat.app.spaces')} Or "onedoor rooms bind" takes a space that exists.`,
      )
    : roomFaultOf(error);
}

export function createRooms(google: Google, directory: Directory, signer: Signer): Rooms {
  /** The space, or how it was lost. */
  async function spaceOrLoss(name: string, signal: AbortSignal): Promise<RoomFault | Space> {
    const chat = await google.chat();
    return patiently(() => chat.spaces.get({ name }), signal).catch((error): RoomFault => {
      unless(403, 404)(error);
      return { kind: 'lost', how: hasStatus(error, 404) ? 'deleted' : 'left' };
    });
  }

  async function describe(name: string, topic: string, signal: AbortSignal): Promise<{ kind: 'done' } | RoomFault> {
    const space = await spaceOrLoss(name, signal);
    if ('kind' in space) return space;
    const spaceDetails = { ...space.spaceDetails, description: descriptionOf(topic) };
    if (space.spaceDetails?.description === spaceDetails.description) return { kind: 'done' };
    const { spaces } = await google.chat('chat.app.spaces');
    await patiently(() => spaces.patch({ name, updateMask: 'space_details', requestBody: { spaceDetails } }), signal);
    return { kind: 'done' };
  }

  async function addMember(parent: string, email: string, asManager: boolean, signal: AbortSignal): Promise<void> {
    const { members } = (await google.chat('chat.app.memberships')).spaces;
    const requestBody = { member: { name: `users/${email}`, type: 'HUMAN' } };
    const membership =
      (await directory.membership(parent, email)) ??
      (await patiently(() => members.create({ parent, requestBody }), signal).catch(unless(409)));
    await directory.link(parent, email, membership);
    if (!asManager || membership?.role === 'ROLE_MANAGER') return;
    const name = membership?.name ?? `${parent}/members/${email}`;
    await patiently(() => members.patch({ name, updateMask: 'role', requestBody: { role: 'ROLE_MANAGER' } }), signal);
  }

  const locate: Rooms['locate'] = async (room, person, signal) => {
    try {
      const space = await findSpace(google, room, signal);
      if (space?.name && (!person || (await directory.membership(space.name, person))?.state === 'JOINED'))
        return found(space);
      // The same words whether or not it exists, since a space's name is itself private.
      return refused(
        `The app is in no space ${room}${person ? ` that ${person} is in` : ''}. Check its name, and add the app to it.`,
      );
    } catch (error) {
      return roomFaultOf(error);
    }
  };

  return {
    locate,
    attach: (existing, signal) => locate(existing, undefined, signal),
    setTopic: (room, topic, signal) => describe(room, topic, signal).catch(spaceFaultOf),
    // Google Chat has no archive, and deleting a space would destroy what was said in it.
    archive: (room, signal) => describe(room, RETIRED, signal).catch(spaceFaultOf),

    async create(displayName, { topic }, signal) {
      // Google does not say who made a space, so ours carry a mark that nobody else can work out.
      const requestId = signer.sign('gchat-spaces', displayName);
      const spaceDetails = {
        description: descriptionOf(topic),
        guidelines: `Made by Onedoor. Reference: ${requestId}`,
      };
      const requestBody = { spaceType: 'SPACE', displayName, customer: 'customers/my_customer', spaceDetails };
      try {
        const { spaces } = await google.chat('chat.app.spaces');
        const made = await patiently(() => spaces.create({ requestId, requestBody }), signal).catch(unless(409));
        const holder = made ?? (await listSpaces(google, signal)).find((space) => space.displayName === displayName);
        // A repeated request names its first space, even if that has been deleted since.
        const space = holder?.name ? await findSpace(google, holder.name, signal) : undefined;
        return space && (made || space.spaceDetails?.guidelines?.includes(requestId))
          ? found(space)
          : { kind: 'taken' };
      } catch (error) {
        return spaceFaultOf(error);
      }
    },

    async invite(room, emails, signal, manager) {
      const [people, problems]: [string[], string[]] = [[], []];
      try {
        const space = await spaceOrLoss(room, signal);
        if ('kind' in space) return space;
        for (const email of emails) {
          try {
            await addMember(room, email, email === manager, signal);
            people.push(email);
          } catch (error) {
            unless(400, 403, 404)(error);
            const fix = hasStatus(error, 403)
              ? needsApproval('chat.app.memberships')
              : 'Check the address, or add them by hand.';
            problems.push(
              `${email} could not be added${email === manager ? ' as a manager' : ''}. ${messageOf(error)} ${fix}`,
            );
          }
        }
        return { kind: 'invited', people, problem: problems.join(' ') || undefined };
      } catch (error) {
        return roomFaultOf(error);
      }
    },
  };
}
