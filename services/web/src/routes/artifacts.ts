import { isSameSignature, signatureOfArtifact } from '@onedoor/contracts';
import mime from 'mime';
import { z } from 'zod';
import { visibleRun } from '../access.ts';
import type { Api, ApiContext } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { Key } from '../shapes.ts';
import { authenticate } from '../sign-in/logins.ts';

/** Types that a browser shows and that cannot hold script. Everything else is a download. */
const SHOWN_INLINE = /^(image\/(png|jpeg|gif|webp)|text\/plain)$/;

export function artifactRoutes(api: Api, context: ApiContext): void {
  const { log, db } = context;
  const schema = {
    summary: 'Download an artifact. Its signed URL is enough for 30 days; after that it needs a key or a login as well',
    security: [],
    params: z.object({ runId: Key, digest: Key, name: z.string() }),
    querystring: z.object({ token: z.string().default('') }),
  };
  api.get('/artifacts/:runId/:digest/:name', { schema }, async (request, reply) => {
    const [expires = '', signature = ''] = request.query.token.split('.');
    const link = { ...request.params, expires: Number(expires) };
    if (!isSameSignature(signature, signatureOfArtifact(log.secrets, link))) {
      throw new Problem(
        403,
        'forbidden',
        'This link is not one that Onedoor gave out. Check that it was copied whole.',
      );
    }
    if (link.expires * 1000 < Date.now()) await visibleRun(db, await authenticate(context, request), link.runId);

    const bytes = await log.files.find(link.digest);
    if (!bytes) throw new Problem(404, 'not_found', 'This file has been erased.');

    const type = mime.getType(link.name) ?? 'application/octet-stream';
    const fileName = encodeURIComponent(link.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    return reply
      .type(type.startsWith('text/') ? `${type}; charset=utf-8` : type)
      .header(
        'content-disposition',
        `${SHOWN_INLINE.test(type) ? 'inline' : 'attachment'}; filename*=UTF-8''${fileName}`,
      )
      .header('content-security-policy', "sandbox; default-src 'none'")
      .send(bytes);
  });
}
