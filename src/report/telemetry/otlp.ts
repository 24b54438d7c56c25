import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { resources } from '../../goal/budget/limits.ts';
import { type GoalChange, isTransition, type RunEvent } from '../../goal/state/run-events.ts';
import { fetchWithin } from '../../lib/net/fetch.ts';

export interface Telemetry {
  record(event: RunEvent): void;
  flush(): Promise<unknown>;
}

const SILENCE_MS = 10_000;
/** How long the last record may take to leave, counted from when it was sent and not from the end of the run. */
const GRACE_MS = 300;

/** Sends each transition as a log record, by OTLP over HTTP with JSON. A failure is ignored. */
export function exporter(endpoint: string, env: Record<string, string | undefined>): Telemetry {
  const fetch = fetchWithin(SILENCE_MS);
  const url = `${endpoint.replace(/\/$/, '')}/v1/logs`;
  const pairs = new URLSearchParams(env.OTEL_EXPORTER_OTLP_HEADERS?.replaceAll('+', '%2B').replaceAll(',', '&'));
  const headers = {
    ...Object.fromEntries([...pairs].map(([name, value]) => [name.trim(), value.trim()])),
    'content-type': 'application/json',
  };
  const resource = { attributes: attributes({ 'service.name': env.OTEL_SERVICE_NAME || 'goalkeeper' }) };
  const leaving: Promise<unknown>[] = [];
  return {
    record: (event) => {
      if (event.type !== 'goal' || !isTransition(event)) return;
      const body = JSON.stringify({
        resourceLogs: [{ resource, scopeLogs: [{ scope: { name: 'goalkeeper' }, logRecords: [logRecord(event)] }] }],
      });
      leaving.push(Promise.race([fetch(url, { method: 'POST', headers, body }).catch(() => {}), sleep(GRACE_MS)]));
    },
    flush: () => Promise.all(leaving),
  };
}

/** Codes and numbers only. A goal's name is text, so it is sent as a digest. */
function logRecord({ goal, before }: GoalChange): object {
  const spend = resources.flatMap((name) => [
    [`goal.spent.${name}`, goal.spent[name]],
    [`goal.limit.${name}`, goal.limits[name]],
  ]);
  return {
    timeUnixNano: `${Math.round(Date.now())}000000`,
    severityNumber: 9,
    eventName: 'goal.transition',
    attributes: attributes({
      'goal.id': /^\d+$/.test(goal.id) ? goal.id : hash('sha256', goal.id).slice(0, 12),
      'goal.from': before?.status ?? 'none',
      'goal.status': goal.status,
      'goal.reason': goal.stop?.reason,
      ...Object.fromEntries(spend),
    }),
  };
}

function attributes(values: Record<string, string | number | null | undefined>): object[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => ({
      key,
      value: typeof value === 'string' ? { stringValue: value } : { doubleValue: value },
    }));
}
