import { type Caller, digestOf, isSameSignature, MAX_FILE_BYTES, nameOfCaller, StoredFile } from '@onedoor/contracts';
import mime from 'mime';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor } from '../api-context.ts';
import { Problem } from '../problem.ts';

// An id is the file's description, signed for its uploader. So nobody can attach a stored file by its digest alone.
function signatureOf({ log }: ApiContext, caller: Caller, description: string): string {
  return log.secrets.sign('uploads', JSON.stringify([nameOfCaller(caller), description]));
}

export function fileOfId(context: ApiContext, caller: Caller, id: string): StoredFile {
  const [description = '', signature = ''] = id.split('.');
  if (!isSameSignature(signature, signatureOf(context, caller, description))) {
    throw new Problem(
      400,
      'invalid',
      'An attachment is not the id of a file that you uploaded. POST it to /api/v1/files first.',
    );
  }
  return StoredFile.parse(JSON.parse(Buffer.from(description, 'base64url').toString()));
}

export function fileRoutes(api: Api, context: ApiContext): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  const schema = {
    summary: 'Upload a file to attach to a run. The body is the file itself',
    querystring: z.object({ name: z.string().min(1).max(100).describe('Its extension gives its type.') }),
    response: { 201: z.object({ id: z.string() }) },
  };
  api.post(
    '/files',
    { schema, bodyLimit: MAX_FILE_BYTES },
    async ({ caller, query: { name }, headers, body }, reply) => {
      requireOpenDoor(context);
      if (!(body instanceof Buffer) || body.length === 0)
        throw new Problem(400, 'invalid', 'Send the file as the body of the request.');
      const mediaType =
        mime.getType(name) ?? headers['content-type']?.split(';')[0]?.slice(0, 100) ?? 'application/octet-stream';
      const file: StoredFile = { name, mediaType, digest: digestOf(body), bytes: body.length };
      const person = (caller.kind === 'app' && caller.onBehalfOf) || nameOfCaller(caller);
      // Before the bytes, so that no crash leaves a file that is nobody's.
      await context.log.commands.store('coordinator', {
        body: { type: 'file.upload', person, digest: file.digest, bytes: file.bytes },
      });
      await context.log.files.put(body);
      const description = Buffer.from(JSON.stringify(file)).toString('base64url');
      return reply.code(201).send({ id: `${description}.${signatureOf(context, caller, description)}` });
    },
  );
}
