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
  /** A JavaScript expression, and a shell command, that give the number of this report. */
  const js = (name) => `Number(await (await fetch('${server.url}/${name}')).text())`;
  const sh = (name) => `node --input-type=module -e "process.stdout.write(String(${js(name)}))"`;
  return Object.assign(counter, { js, sh, [Symbol.dispose]: () => server.close() });
}
