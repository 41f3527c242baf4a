import { pageReply, type Reply, statusReply } from './reply.ts';
import { hasScope } from './scopes.ts';
import type { Workspace } from './workspace.ts';

export function download(workspace: Workspace, path: string, token: string | undefined): Reply {
  const { identity, switches, files } = workspace;
  const isAllowed = token === identity.botToken && hasScope(switches, 'files:read');
  // Slack answers as it would a browser: a sign-in page with status 200, never a 401.
  if (!isAllowed || switches.downloadsShowSignIn) return pageReply('Sign in to Slack', 'sign_in_page');

  const [, fileId = '', downloadSegment] = /^\/files-pri\/\w+-(\w+)\/(download\/)?/.exec(path) ?? [];
  const file = files.get(fileId);
  if (!file) return statusReply(404);
  if (!downloadSegment && switches.urlPrivateRedirectsTo !== undefined) {
    return { ...statusReply(302), headers: { location: switches.urlPrivateRedirectsTo } };
  }
  return { status: 200, headers: { 'content-type': file.mimetype }, body: file.bytes, outcome: 'ok' };
}
