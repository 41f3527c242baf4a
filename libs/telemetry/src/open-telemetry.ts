import { defaultTextMapGetter, ROOT_CONTEXT, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Logger } from './logger.ts';
import type { StartSpan } from './tracing.ts';

const KINDS = {
  internal: SpanKind.INTERNAL,
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};

export async function startSdk(
  serviceName: string,
  protocol: 'http/protobuf' | 'http/json',
  logger: Logger,
): Promise<{ startSpan: StartSpan; shutDown(): Promise<void> }> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  setGlobalErrorHandler((error) => logger.warn(`Could not export traces (${String(error)}). Check the collector.`));
  const provider = new BasicTracerProvider({
    // The environment is the only detector: the others ask cloud metadata services.
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': serviceName }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const tracer = provider.getTracer('onedoor');
  const propagator = new W3CTraceContextPropagator();

  return {
    startSpan(name, { parent, kind = 'internal', attributes }) {
      const context = propagator.extract(ROOT_CONTEXT, { traceparent: parent }, defaultTextMapGetter);
      const span = tracer.startSpan(name, { kind: KINDS[kind], attributes }, context);
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        trace: `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`,
        end({ error, attributes: more = {} } = {}) {
          if (!span.isRecording()) return;
          if (error) span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', error);
          span.setAttributes(more).end();
        },
      };
    },
    shutDown: () => provider.shutdown(),
  };
}
