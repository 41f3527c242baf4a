import { AsyncLocalStorage } from 'node:async_hooks';

// A trace context is a W3C `traceparent`, as text. Nothing here loads OpenTelemetry: `startTracing` plugs it in.

export type Attributes = Record<string, string | number | boolean | undefined>;

export interface SpanOptions {
  /** Without one, the span starts a trace. */
  parent: string | undefined;
  kind?: 'internal' | 'server' | 'client' | 'producer' | 'consumer';
  attributes?: Attributes;
}

export interface Span {
  /** The context that its children take as their parent. */
  trace: string;
  /** `error` is a class of fault, never its message, which may quote what someone wrote. Only the first call counts. */
  end(how?: { error?: string; attributes?: Attributes }): void;
}

export type StartSpan = (name: string, options: SpanOptions) => Span;

/** Undefined while tracing is off, so that `startSpan?.(…)` does not even build its arguments. */
export let startSpan: StartSpan | undefined;

export function useTracer(tracer: StartSpan | undefined): void {
  startSpan = tracer;
}

const active = new AsyncLocalStorage<string>();

export function activeTrace(): string | undefined {
  return active.getStore();
}

/** For a call to another system, as HTTP headers or MCP's `_meta`. */
export function traceCarrier(): { traceparent: string } | undefined {
  const traceparent = activeTrace();
  return traceparent ? { traceparent } : undefined;
}

/** What the work logs, stores and calls belongs to the span. */
export function within<Value>(span: Pick<Span, 'trace'> | undefined, work: () => Value): Value {
  return span ? active.run(span.trace, work) : work();
}

/** Ends the span when the promise settles. */
export function endWith<Value>(span: Span | undefined, promise: Promise<Value>): Promise<Value> {
  if (span) {
    promise.then(
      () => span.end(),
      (error) => span.end({ error: error?.code ?? 'error' }),
    );
  }
  return promise;
}
