import type { Client } from '@a2a-js/sdk/client';
import { A2A_ERROR_CODE, A2AError } from '@a2a-js/sdk/errors';
import type { OnedoorError } from '@onedoor/contracts';
import { faultOf, remoteFailed, remoteRefused } from '../faults.ts';
import type { RemoteHttp } from '../http.ts';
import { discoverClients } from './discovery.ts';

const { METHOD_NOT_FOUND, INVALID_REQUEST, VERSION_NOT_SUPPORTED, UNSUPPORTED_OPERATION } = A2A_ERROR_CODE;
const WRONG_DIALECT: number[] = [METHOD_NOT_FOUND, INVALID_REQUEST, VERSION_NOT_SUPPORTED];

/** An agent's version, and whether it streams, are known for sure only once it has understood a call. */
export class Connection {
  readonly #http: RemoteHttp;
  #clients: Client[] | undefined;

  constructor(http: RemoteHttp) {
    this.#http = http;
  }

  async open(signal: AbortSignal): Promise<Client[]> {
    this.#clients ??= await discoverClients(this.#http, signal);
    return this.#clients;
  }

  /** A call that was not understood did nothing, so it is safe to make it again with the next client. */
  async call<Value>(signal: AbortSignal, work: (client: Client) => Promise<Value>): Promise<Value> {
    const clients = await this.open(signal);
    let unsupported: unknown;
    for (const client of clients) {
      try {
        const value = await work(client);
        this.#clients = [client, ...clients.filter((other) => other !== client)];
        return value;
      } catch (error) {
        const code = codeOf(error);
        if (code === UNSUPPORTED_OPERATION) unsupported ??= error;
        else if (!WRONG_DIALECT.includes(code)) throw error;
      }
    }
    throw unsupported ?? this.#http.wrongUrl('the server understands neither version 1.0 nor 0.3');
  }
}

/** An error in the protocol's own terms is definite. */
export function faultOfCall(error: unknown): OnedoorError {
  const reported = reportedIn(error);
  if (!reported) return faultOf(error);
  return reported.reason === 'INTERNAL_ERROR' ? remoteFailed(reported.message) : remoteRefused(reported.message);
}

/** The client wraps one that arrives in a stream. */
function reportedIn(error: unknown): A2AError | undefined {
  return [error, (error as Error | undefined)?.cause].find((inner) => inner instanceof A2AError);
}

function codeOf(error: unknown): number {
  return (reportedIn(error) as { envelopeCode?: number } | undefined)?.envelopeCode ?? 0;
}
