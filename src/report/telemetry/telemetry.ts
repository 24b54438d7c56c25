import type { Telemetry } from './otlp.ts';

/** The exporter is a chunk of its own, which is loaded only when there is a collector. */
export async function openTelemetry(env: Record<string, string | undefined>): Promise<Telemetry | undefined> {
  const endpoint = env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim();
  return endpoint ? (await import('./otlp.ts')).exporter(endpoint, env) : undefined;
}
