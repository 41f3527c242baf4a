import type { ServerResponse } from 'node:http';
import { serveOnLoopback } from '../loopback.ts';
import type { Scope } from '../scope.ts';

/** About 50 tokens a second, in pieces of ten. */
export const PIECES_PER_SECOND = 5;
const PIECE = 'Orders rose in the north and held elsewhere. ';
/** The streams take turns, as those of separate calls would. */
const TURNS_PER_PIECE = 20;

export interface ModelStandIn {
  /** An agent's `model` setting. */
  settings: object;
  openCount(): number;
  /** Ends every stream. Gives all that each one wrote, by the number in its question, written as `#12`. */
  finish(): Map<number, string>;
}

interface Stream {
  number: number;
  response: ServerResponse;
  pieces: number;
}

const eventOf = (delta: object, reason: string | null = null): string =>
  `data: ${JSON.stringify({ id: 'chatcmpl-1', object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;

/** A model in OpenAI's format, which answers each question once, and writes until it is told to finish. */
export async function startModelStandIn(scope: Scope): Promise<ModelStandIn> {
  const streams: Stream[] = [];
  const asked = new Set<number>();
  const origin = await serveOnLoopback(scope, (_request, body, response) => {
    const number = Number(/#(\d+)/.exec(JSON.parse(body).messages.at(-1).content)?.[1]);
    if (asked.has(number)) scope.fail(new Error(`Onedoor asked the model question ${number} again.`));
    asked.add(number);
    response.on(
      'close',
      () => response.writableEnded || scope.fail(new Error('Onedoor dropped a stream of the model.')),
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(eventOf({ content: `#${number} ` }));
    streams.push({ number, response, pieces: 0 });
  });

  const [startMs, piece] = [performance.now(), eventOf({ content: PIECE })];
  const turnMs = 1000 / PIECES_PER_SECOND / TURNS_PER_PIECE;
  let turns = 0;
  // By the clock, so that a late timer does not lighten the load.
  const timer = setInterval(() => {
    for (; turns < (performance.now() - startMs) / turnMs; turns++) {
      for (const [index, stream] of streams.entries()) {
        if (index % TURNS_PER_PIECE !== turns % TURNS_PER_PIECE) continue;
        stream.response.write(piece);
        stream.pieces++;
      }
    }
  }, turnMs);
  scope.defer(() => clearInterval(timer));

  return {
    settings: { provider: 'openai-compatible', id: 'stand-in', baseUrl: `${origin}/v1` },
    openCount: () => streams.length,
    finish() {
      clearInterval(timer);
      for (const { response } of streams) response.end(`${eventOf({}, 'stop')}data: [DONE]\n\n`);
      return new Map(streams.map(({ number, pieces }) => [number, `#${number} ${PIECE.repeat(pieces)}`]));
    },
  };
}
