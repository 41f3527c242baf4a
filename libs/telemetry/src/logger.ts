import { type Logger, pino } from 'pino';
import { activeTrace } from './tracing.ts';

export type { Logger };

/** Logs go to standard error: JSON lines for a collector, or short lines for a person at a terminal. */
export function createLogger(style: 'json' | 'terminal'): Logger {
  const options = {
    level: process.env.LOG_LEVEL?.trim().toLowerCase() || 'info',
    formatters: { level: (level: string) => ({ level }) },
  };
  if (style === 'json') return pino({ ...options, mixin: traceIds }, process.stderr);
  return pino({ ...options, base: undefined }, { write: (line) => process.stderr.write(forTerminal(line)) });
}

function traceIds(): object {
  const [, trace_id, span_id] = activeTrace()?.split('-') ?? [];
  return { trace_id, span_id };
}

function forTerminal(line: string): string {
  const { time, level, msg, service, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const clock = new Date(time).toTimeString().slice(0, 8);
  return `${clock} ${level} ${service ? `${service}: ` : ''}${msg}${details.join('')}\n`;
}
