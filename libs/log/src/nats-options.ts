import { readFileSync } from 'node:fs';
import { credsAuthenticator, type NodeConnectionOptions } from '@nats-io/transport-node';
import { messageOf, OnedoorError } from '@onedoor/contracts';

/** The variables that name files of credentials and certificates. The `nats` program reads the same ones. */
export const NATS_FILE_VARIABLES = ['NATS_CREDS', 'NATS_CA', 'NATS_CERT', 'NATS_KEY'] as const;
export type NatsFiles = Partial<Record<(typeof NATS_FILE_VARIABLES)[number], string>>;

/** Where and as whom to connect. `url` lists servers with commas, and the first one's user and scheme hold for all. */
export function natsOptions(url: string, files: NatsFiles): NodeConnectionOptions {
  const servers = url.split(',').map((server) => serverOf(server.trim()));
  const [user, pass] = [servers[0]?.username, servers[0]?.password].map((part) => decodeURIComponent(part ?? ''));
  const [creds, ca, cert, key] = NATS_FILE_VARIABLES.map((name) => read(name, files[name]));
  if (!cert !== !key) throw invalid('NATS_CERT and NATS_KEY go together. Set both, or neither.');
  return {
    servers: servers.map((server) => server.host),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    // The client's parser wants each line, the last one too, to end with a bare line feed.
    ...(creds && { authenticator: credsAuthenticator(Buffer.from(`${creds.replaceAll('\r', '')}\n`)) }),
    // With this set, the client refuses a server that offers no TLS.
    ...((servers[0]?.protocol === 'tls:' || ca || cert) && { tls: { ca, cert, key } }),
  };
}

function serverOf(server: string): URL {
  const parsed = URL.parse(server.includes('://') ? server : `nats://${server}`);
  if (parsed) return parsed;
  throw invalid('NATS_URL is not a URL such as nats://user:password@host:4222. Percent-encode signs in the password.');
}

function read(name: string, path: string | undefined): string | undefined {
  try {
    return path ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    throw invalid(`${name} must name a file that can be read (${messageOf(error)}).`);
  }
}

function invalid(message: string): OnedoorError {
  return new OnedoorError('log.invalid_setting', message);
}
