import type { Config, Environment } from '@onedoor/config';
import { NATS_FILE_VARIABLES } from '@onedoor/log';

const OURS = [
  ...['ONEDOOR_SECRET', 'NATS_URL', 'DATABASE_URL', 'SMTP_URL', ...NATS_FILE_VARIABLES],
  ...['OTEL_EXPORTER_OTLP_HEADERS', 'OTEL_EXPORTER_OTLP_TRACES_HEADERS'],
];

/** Agents' code gets the environment, but not the keys to Onedoor's own stores and platforms, under any name. */
export function workerEnvironment({ environment, secretValues }: Config): Environment {
  const secrets = new Set<unknown>(secretValues.map((value) => value.trim()));
  return Object.fromEntries(
    Object.entries(environment).filter(([name, value]) => !OURS.includes(name) && !secrets.has(value?.trim())),
  );
}
