import { OnedoorError } from '@onedoor/contracts';
import type { Logger } from './logger.ts';
import { useTracer } from './tracing.ts';

/** Turns tracing on if the standard `OTEL_*` variables name an exporter. Gives the function that sends what is left. */
export async function startTracing(
  serviceName: string,
  environment: Record<string, string | undefined>,
  logger: Logger,
): Promise<(() => Promise<void>) | undefined> {
  const setting = (name: string): string | undefined => environment[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const endpoint = setting('EXPORTER_OTLP_TRACES_ENDPOINT') ?? setting('EXPORTER_OTLP_ENDPOINT');
  const exporter = setting('TRACES_EXPORTER') ?? (endpoint ? 'otlp' : 'none');
  if (exporter === 'none' || setting('SDK_DISABLED') === 'true') return undefined;
  if (exporter !== 'otlp') throw unsupported(`OTEL_TRACES_EXPORTER is "${exporter}". Set it to otlp or none.`);
  const protocol = setting('EXPORTER_OTLP_TRACES_PROTOCOL') ?? setting('EXPORTER_OTLP_PROTOCOL') ?? 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw unsupported(
      `Traces cannot be sent over "${protocol}". Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json, and use the collector's HTTP port, usually 4318.`,
    );
  }
  // The SDK would fall back to its default address.
  if (endpoint && !/^https?:\/\/\S+$/.test(endpoint))
    throw unsupported('OTEL_EXPORTER_OTLP_ENDPOINT must be a URL that starts with https:// or http://.');

  // The SDK reads only the process's own environment, and these may come from .env.
  for (const [name, value] of Object.entries(environment)) if (name.startsWith('OTEL_')) process.env[name] = value;
  const { startSpan, shutDown } = await (await import('./open-telemetry.ts')).startSdk(serviceName, protocol, logger);
  useTracer(startSpan);
  return shutDown;
}

function unsupported(message: string): OnedoorError {
  return new OnedoorError('telemetry.unsupported', message);
}
