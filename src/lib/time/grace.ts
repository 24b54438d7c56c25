/** A signal that aborts `ms` of real time after `signal` does, for work that should finish and must not hang. */
export function afterGrace(signal: AbortSignal, ms: number): AbortSignal {
  const later = new AbortController();
  const start = (): void => void setTimeout(() => later.abort(signal.reason), ms).unref();
  if (signal.aborted) start();
  else signal.addEventListener('abort', start, { once: true });
  return later.signal;
}
