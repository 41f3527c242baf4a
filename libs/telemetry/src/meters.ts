/** What the services count as they work. */
export interface Meters {
  committed(service: string, eventsAsJson: string[], seconds: number): void;
  answeredRequest(route: string, status: number, seconds: number): void;
  endedAttempt(ending: string, seconds: number): void;
  usedTokens(type: 'input' | 'output', tokens: number): void;
}

/** Undefined while metrics are off, so that `meters?.…` costs nothing. */
export let meters: Meters | undefined;

/** A value that is read when Prometheus asks. */
export interface Reading {
  name: string;
  help: string;
  label: string;
  /** By the label's value. */
  read(): Promise<Record<string, number | undefined>>;
}

/** Starts counting, and gives the function that renders all metrics for Prometheus. */
export async function startMetrics(readings: Reading[]): Promise<() => Promise<{ type: string; text: string }>> {
  const { createRegistry } = await import('./prometheus.ts');
  const { registry, counted } = createRegistry(readings);
  meters = counted;
  return async () => ({ type: registry.contentType, text: await registry.metrics() });
}
