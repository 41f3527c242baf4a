import { z } from 'zod';
import { threadOf } from '../channel.ts';
import { publishPost } from '../message-actions.ts';
import { parseJson } from '../parse-json.ts';
import { type Reply, statusReply } from '../reply.ts';
import type { Workspace } from '../workspace.ts';
import { destination } from './chat.ts';
import { type Args, type Methods, Refusal, tier } from './method.ts';

export const UPLOAD_PATH = '/upload/';

const Files = z.tuple([z.object({ id: z.string(), title: z.string().optional() })]);

export const uploadingMethods: Methods = {
  'files.getUploadURLExternal': {
    scope: 'files:write',
    limits: tier(4),
    run({ filename: name, length }, { workspace }) {
      if (!name || !(Number(length) > 0)) throw new Refusal('invalid_arguments');
      const id = workspace.nextId('F');
      const user = workspace.identity.botUserId;
      workspace.files.set(id, { id, name, user, mimetype: 'application/octet-stream', bytes: new Uint8Array() });
      return { file_id: id, upload_url: `${workspace.origin}${UPLOAD_PATH}${id}` };
    },
  },

  'files.completeUploadExternal': {
    scope: 'files:write',
    limits: tier(4),
    run(args, world) {
      const { workspace } = world;
      const { identity, switches } = workspace;
      const file = workspace.files.get(Files.safeParse(parseJson(args.files ?? '')).data?.[0].id ?? '');
      if (!file?.bytes.length) throw new Refusal('file_not_found');
      if (file.sharedIn && !switches.repeatedUploadSharesAgain) throw new Refusal('file_not_found');
      const channel = destination(workspace, args.channel_id);
      file.sharedIn = channel.id;
      publishPost(world, channel, {
        channel: channel.id,
        ts: workspace.nextTs(),
        thread_ts: threadOf(channel, args.thread_ts),
        subtype: 'file_share',
        text: '',
        user: identity.botUserId,
        bot_id: identity.botId,
        fileIds: [file.id],
      });
      return { files: [{ id: file.id, title: file.name }] };
    },
  },
};

export function receiveUpload({ files }: Workspace, { path = '', base64 = '' }: Args): Reply {
  const file = files.get(path.slice(UPLOAD_PATH.length));
  if (!file) return statusReply(404);
  file.bytes = Buffer.from(base64, 'base64');
  return { status: 200, headers: {}, body: `OK - ${file.bytes.length}`, outcome: 'ok' };
}
