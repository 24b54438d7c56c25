import { listen } from './http.js';

/** A loopback server that counts what commands report to it, since nothing else outlives their checkouts. */
export async function startCounter() {
  const counts = {};
  const counter = { counts, onCount: async () => {} };
  const server = await listen(async ({ url }, response) => {
    const name = url.pathname.slice(1);
    counts[name] = (counts[name] ?? 0) + 1;
    await counter.onCount(name, counts[name]);
    response.end(`${counts[name]}`);
  });
  /** A shell command, and a JavaScript expression, that give the number of this report. `fetch` is slow to load. */
  const sh = (name) => `curl -s ${server.url}/${name}`;
  const js = (name) => `Number(process.getBuiltinModule('child_process').execSync('${sh(name)}'))`;
  return Object.assign(counter, { js, sh, [Symbol.dispose]: () => server.close() });
}
