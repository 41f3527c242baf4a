import { A2A_PROTOCOL_VERSION, A2A_VERSION_HEADER, AGENT_CARD_PATH, AgentCard, type AgentInterface } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { OnedoorError } from '@onedoor/contracts';
import type { RemoteHttp } from '../http.ts';

const CARD_TIMEOUT_MS = 10_000;
const OLD_CARD_PATH = '.well-known/agent.json';
const VERSIONS = [A2A_PROTOCOL_VERSION, '0.3'];
const legacyCompat = { enabled: true };

type Interface = Pick<AgentInterface, 'url' | 'protocolBinding' | 'protocolVersion'>;

/** The clients that may suit the agent at a base URL, a card or an endpoint, best first. */
export async function discoverClients(http: RemoteHttp, signal: AbortSignal): Promise<Client[]> {
  const { interfaces, streams } = await describe(http, signal);
  const options = { fetchImpl: http.fetch, legacyCompat };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
  });
  const cards = interfaces.flatMap((one) =>
    (streams ? [true, false] : [false]).map((streaming) =>
      AgentCard.fromJSON({ supportedInterfaces: [one], capabilities: { streaming } }),
    ),
  );
  return Promise.all(cards.map((card) => factory.createFromAgentCard(card)));
}

async function describe(http: RemoteHttp, signal: AbortSignal): Promise<{ interfaces: Interface[]; streams: boolean }> {
  const { url } = http;
  const at = (path: string): URL => Object.assign(new URL(url), { pathname: path });
  const isCard = url.pathname.endsWith('.json');
  const places = isCard ? [url] : [at(`${pathOf(url)}/${AGENT_CARD_PATH}`), at(`${pathOf(url)}/${OLD_CARD_PATH}`), url];
  for (const place of places) {
    const card = await readCard(http, place, signal, isCard);
    if (card) return { interfaces: interfacesOf(card, http, place), streams: !!card.capabilities?.streaming };
  }
  if (isCard) throw http.wrongUrl(`${url.origin} gave no agent card`);

  // It is an endpoint. The card at the root describes it only if it lists it, since a host can have many agents.
  const card = pathOf(url) ? await readCard(http, at(AGENT_CARD_PATH), signal, false).catch(() => {}) : undefined;
  const listed = card?.supportedInterfaces.filter((one) => isSpoken(one) && isAt(one, url)) ?? [];
  const guessed = VERSIONS.map((protocolVersion) => ({ protocolBinding: 'JSONRPC', protocolVersion }));
  return {
    interfaces: (listed.length > 0 ? listed : guessed).map((one) => ({ ...one, url: url.href })),
    streams: listed.length === 0 || !!card?.capabilities?.streaming,
  };
}

/** Where a card only may be, most errors say no more than that it is not there. */
async function readCard(
  http: RemoteHttp,
  url: URL,
  signal: AbortSignal,
  sure: boolean,
): Promise<AgentCard | undefined> {
  const timeout = AbortSignal.timeout(CARD_TIMEOUT_MS);
  try {
    const headers = { [A2A_VERSION_HEADER]: A2A_PROTOCOL_VERSION, accept: 'application/json' };
    const response = await http.fetch(url, { headers, signal: AbortSignal.any([signal, timeout]) });
    const card = new DefaultAgentCardResolver({ legacyCompat }).normalizeAgentCard(await response.json());
    return Array.isArray(card.supportedInterfaces) ? AgentCard.fromJSON(card) : undefined;
  } catch (error) {
    signal.throwIfAborted();
    const code = error instanceof OnedoorError ? error.code : '';
    if (/unreachable|unauthorised/.test(code) || (sure && /forbidden|other_origin|failed/.test(code))) throw error;
    if (!timeout.aborted) return undefined;
    const message = `The remote agent at ${url.origin} did not answer a request for its card in time.`;
    throw new OnedoorError('remote.unreachable', message, { retryable: true });
  }
}

function interfacesOf(card: AgentCard, { url: home, hasHeaders }: RemoteHttp, cardUrl: URL): Interface[] {
  const interfaces = card.supportedInterfaces.filter(isSpoken).flatMap((one) => {
    const url = URL.parse(one.url, cardUrl.href);
    if (!url || !/^https?:$/.test(url.protocol)) return [];
    // An agent behind a proxy or in a container often names itself by another host, where our headers may not go.
    const isHome = isAt(one, home) && (url.origin === home.origin || hasHeaders);
    return [{ ...one, url: isHome ? home.href : url.href }];
  });
  if (interfaces.length === 0) {
    const message = "The remote agent's card offers neither JSON-RPC nor HTTP+JSON at an HTTP address.";
    throw new OnedoorError('remote.no_interface', message);
  }
  const near = interfaces.filter(({ url }) => new URL(url).origin === home.origin);
  return near.length > 0 ? near : interfaces;
}

function isSpoken({ protocolBinding }: Interface): boolean {
  return /^(JSONRPC|HTTP\+JSON)$/i.test(protocolBinding);
}

function isAt(one: Interface, url: URL): boolean {
  const own = URL.parse(one.url, url.href);
  return own !== null && pathOf(own) === pathOf(url);
}

function pathOf({ pathname }: URL): string {
  return pathname.replace(/\/$/, '');
}
