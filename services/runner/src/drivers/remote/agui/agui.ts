import { HttpAgent, type Interrupt, type Message, type ResumeEntry, type RunFinishedEvent } from '@ag-ui/client';
import type { RemoteSettings } from '@onedoor/contracts';
import type { Driver, Execution } from '../../../worker/execution.ts';
import { AnswerText, jsonBlock, paragraphs } from '../answer-text.ts';
import { Conversation } from '../conversation.ts';
import { faultOf, outcomeUnknown, remoteCancelled, remoteFailed } from '../faults.ts';
import { RemoteHttp } from '../http.ts';
import { type Question, type Remote, type Reply, type Sending, uuidOf, type Waiting } from '../remote.ts';
import { questionOf } from './interrupts.ts';
import { filesOf, messagesOf, turnOf } from './messages.ts';

/** The server may keep nothing, so it gets back its state, and its messages of this turn. */
interface Interruption extends Waiting {
  interrupts: Interrupt[];
  messages: Message[];
  state: unknown;
}

interface Finished extends Pick<Interruption, 'messages' | 'state'> {
  event: RunFinishedEvent;
}

export function aguiDriver(settings: RemoteSettings): Driver {
  return (execution) => new Conversation(execution, new AguiRemote(execution, settings), settings.idempotent).answer();
}

/** A run lasts as long as its connection: closing that cancels it, and there is nothing to reattach to. */
class AguiRemote implements Remote<Interruption> {
  readonly #execution: Execution;
  readonly #http: RemoteHttp;

  constructor(execution: Execution, settings: RemoteSettings) {
    this.#execution = execution;
    this.#http = new RemoteHttp('agui', settings);
  }

  async send({ id, resumes }: Sending<Interruption>): Promise<Reply<Interruption>> {
    const resume = resumes?.pause.interrupts.map(
      ({ id }, index): ResumeEntry => ({ interruptId: id, status: 'resolved', payload: resumes.answers[index] }),
    );
    const { signal } = this.#execution.context;
    const text = new AnswerText(this.#execution);
    const { event, messages, state } = await this.#run({ runId: id, resume }, resumes?.pause, text, signal);
    if (event.outcome?.type === 'cancelled') throw remoteCancelled();

    const earlier = new Map(resumes?.pause.messages.map(({ id, content }) => [id, JSON.stringify(content)]));
    const fresh = messages.filter(({ id, content }) => earlier.get(id) !== JSON.stringify(content));
    const said = paragraphs(fresh.map((message) => (message.role === 'assistant' ? message.content : '')));
    const result = typeof event.result === 'string' ? event.result : event.result != null && jsonBlock(event.result);
    const interrupts = event.outcome?.type === 'interrupt' ? event.outcome.interrupts : undefined;
    return { text: said || result || '', files: filesOf(fresh), pause: interrupts && { interrupts, messages, state } };
  }

  questionsOf({ interrupts, messages }: Interruption): Question[] {
    return interrupts.map((interrupt) => questionOf(interrupt, messages));
  }

  /** A thread with an open interrupt takes no new message. */
  async cancel({ pause }: { pause?: Interruption }, signal: AbortSignal): Promise<void> {
    if (!pause) return;
    const resume = pause.interrupts.map(({ id }): ResumeEntry => ({ interruptId: id, status: 'cancelled' }));
    const unseen = new AnswerText({ openPreview: () => () => {} });
    await this.#run({ runId: uuidOf(this.#execution.job.run.runId, 'cancel'), resume }, pause, unseen, signal);
  }

  async #run(
    parameters: { runId: string; resume?: ResumeEntry[] },
    pause: Interruption | undefined,
    text: AnswerText,
    signal: AbortSignal,
  ): Promise<Finished> {
    const { job } = this.#execution;
    const sent = messagesOf(job);
    const closer = new AbortController();
    const agent = new HttpAgent({
      url: this.#http.url.href,
      fetch: (url, init) => this.#openStream(url, { ...init, signal: AbortSignal.any([signal, closer.signal]) }),
      threadId: uuidOf(job.run.sessionId),
      initialMessages: [...sent, ...(pause?.messages ?? [])],
      initialState: pause?.state,
    });
    const finished = new Promise<Finished>((resolve, reject) => {
      const running = agent.runAgent(parameters, {
        onTextMessageContentEvent({ event }) {
          // The client would swallow what a subscriber throws.
          try {
            text.add(event.messageId, event.delta);
          } catch (error) {
            reject(error);
          }
        },
        onRunFinishedEvent: ({ event, messages, state }) => resolve({ event, messages: turnOf(messages, sent), state }),
        onRunErrorEvent: ({ event }) => reject(remoteFailed(event.message)),
        onRunFailed({ error }) {
          reject(faultOf(error));
          // Or the client prints the error, with whatever credential it quotes.
          return { stopPropagation: true } as object;
        },
      });
      running.then(
        () => reject(outcomeUnknown('Its stream ended before its run had finished.')),
        (error) => reject(faultOf(error)),
      );
    });
    return finished.finally(() => closer.abort());
  }

  async #openStream(url: string, init: RequestInit): Promise<Response> {
    const response = await this.#http.fetch(url, init);
    if (!/^application\/json\b/i.test(response.headers.get('content-type') ?? '')) return response;
    throw this.#http.wrongUrl(`${this.#http.url.origin} gave JSON, not a stream of events`);
  }
}
