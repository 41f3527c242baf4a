import type { IncomingMessage, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { LoopbackServer } from '../slack/loopback-server.ts';
import { anthropic } from './anthropic.ts';
import type { Answer, Format, Prompt, Refusal } from './format.ts';
import { google } from './google.ts';
import { faultIn, type ModelRequest, summaryOf } from './model-request.ts';
import { openai } from './openai.ts';

export type { ModelRequest };

const FORMATS = [anthropic, openai, google];
const API_KEY = 'sk-simulated-model-key';

/** Text alone, or any mix of these. */
export type Reply =
  | string
  | {
      /** A list is streamed piece by piece. */
      text?: string | string[];
      /** Several are parallel calls. */
      calls?: { name: string; input?: unknown }[];
      /** 100 in and 10 out, unless stated. */
      usage?: Answer['usage'];
      truncated?: boolean;
      /** An HTTP error in place of the answer. `detail` is the message of an `invalid`. */
      refuse?: Refusal;
      detail?: string;
      retryAfterSeconds?: number;
      /** After the text: the connection is cut, the stream just ends, or it carries an error. */
      breaks?: 'cut' | 'ended' | 'error';
      /** Holds the stream after its text. To hold all of it, await in the script. */
      hold?: Promise<unknown>;
    };

export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export interface ModelSimulator {
  readonly apiKey: string;
  /** The keys that it accepts. */
  readonly keys: string[];
  /** Every well-formed request, even one with a wrong key. */
  readonly requests: ModelRequest[];
  /** Why each malformed request was refused. */
  readonly rejections: string[];
  script: Script;
  /** An agent's `model` setting. The id comes back as each request's `model`. */
  settings(id?: string, provider?: string): { provider: string; id: string; baseUrl: string; apiKey: string };
  close(): Promise<void>;
}

/** A script that gives one reply for each round of tools, and after those the results, a line each. */
export function inRounds(...replies: Reply[]): Script {
  return ({ round, results }) => replies[round] ?? results.join('\n');
}

/** A reply that calls one tool. */
export function call(name: string, input: unknown = {}): Reply {
  return { calls: [{ name, input }] };
}

/** For a script to await, or to give as `hold`. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export async function startModelSimulator(script: Script = () => 'Hello.'): Promise<ModelSimulator> {
  const server = new LoopbackServer();
  await server.start();
  const simulator: ModelSimulator = {
    apiKey: API_KEY,
    keys: [API_KEY],
    requests: [],
    rejections: [],
    script,
    settings: (id = 'simulated', provider = 'anthropic') => ({
      provider,
      id,
      baseUrl: `${server.origin}/v1`,
      apiKey: API_KEY,
    }),
    close: () => server.stop(),
  };
  server.http.on('request', async (request, response) => {
    const format = FORMATS.find(({ path }) => path.test(request.url ?? ''));
    if (!format) return void response.writeHead(404).end();
    const reply = await replyTo(simulator, format, request).catch((error): Reply => {
      if (!request.readableAborted) simulator.rejections.push(String(error));
      return { refuse: 'invalid', detail: String(error) };
    });
    await send(format, typeof reply === 'string' ? { text: reply.split(/(?<= )/) } : reply, response);
  });
  return simulator;
}

async function replyTo(simulator: ModelSimulator, format: Format, incoming: IncomingMessage): Promise<Reply> {
  const body = await readText(incoming);
  const prompt: Prompt = format.read(JSON.parse(body), incoming.url ?? '');
  const fault = faultIn(prompt);
  if (fault) throw new Error(fault);
  const key = String(format.keyOf(incoming));
  const request = { ...summaryOf(prompt), format: format.name, key, headers: incoming.headers, bytes: body.length };
  simulator.requests.push(request);
  return simulator.keys.includes(key) ? simulator.script(request) : { refuse: 'wrong-key', detail: key };
}

let callsMade = 0;

async function send(format: Format, reply: Exclude<Reply, string>, response: ServerResponse): Promise<void> {
  const { text = [], calls = [], usage = { input: 100, output: 10 }, truncated = false, breaks } = reply;
  if (reply.refuse) {
    const { status, body } = format.refuse(reply.refuse, reply.detail ?? '');
    if (reply.retryAfterSeconds !== undefined) response.setHeader('retry-after', reply.retryAfterSeconds);
    return void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }
  const pieces = [text].flat().filter((piece) => piece !== '');
  const numbered = calls.map(({ name, input = {} }) => ({ id: `call_${callsMade++}`, name, input }));
  const events = format.stream({ pieces, calls: numbered, truncated, usage });
  const ending = events.splice(events.findLastIndex((event) => /"(text|content)":"/.test(event)) + 1);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  await new Promise((written) => response.write(events.join(''), written));
  await reply.hold;
  if (breaks === 'cut') response.destroy();
  else response.end(breaks === 'error' ? format.interruption : breaks ? '' : ending.join(''));
}
