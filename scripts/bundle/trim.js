// Four libraries are most of the bundle, and no bundler can shake their unused parts out by itself.
import { readdirSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { brotliCompressSync } from 'node:zlib';

/** The client builds every resource of the API. All but the two that are called become empty classes, as do their helpers. */
const openai = {
  name: 'openai',
  setup(build) {
    build.onLoad(
      { filter: /node_modules\/openai\/(?:resources\/.*|lib\/(?:\w+\/)?\w+(?:Stream|Runner))\.mjs$/ },
      ({ path }) => {
        const classes = readFileSync(path, 'utf8').match(/^export class \w+/gm);
        const isUsed = /resources\/(?:chat\/chat|chat\/completions\/completions|responses\/responses)\.mjs$/.test(path);
        return classes && !isUsed ? { contents: classes.map((name) => `${name} {}`).join('\n') } : undefined;
      },
    );
  },
};

/** Only `fetch` and the agents are used: no WebSocket, cache or mocks. */
const undici = {
  name: 'undici',
  setup(build) {
    const contents = `
      exports.fetch = require('./lib/web/fetch').fetch;
      exports.ProxyAgent = require('./lib/dispatcher/proxy-agent');
      exports.EnvHttpProxyAgent = require('./lib/dispatcher/env-http-proxy-agent');
      // The proxy agents tunnel with this method, which the package's own index adds.
      require('./lib/dispatcher/dispatcher').prototype.connect = require('./lib/api/api-connect');`;
    build.onLoad({ filter: /node_modules\/undici\/index\.js$/ }, () => ({ contents }));
  },
};

/** The price table is half a megabyte of source. It is stored compressed, without its prose. */
const prices = {
  name: 'prices',
  setup(build) {
    build.onLoad({ filter: /genai-prices\/dist\/index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const [table] = /\[\n[\s\S]*?\n\]/.exec(source);
      const json = JSON.stringify(runInNewContext(table), (key, value) =>
        /^(?:description|price_comments|pricing_urls)$/.test(key) ? undefined : value,
      );
      const unpacked = `JSON.parse(unpack(Buffer.from('${brotliCompressSync(json).toString('base64')}', 'base64')))`;
      return {
        contents: `import { brotliDecompressSync as unpack } from 'node:zlib';\n${source.replace(table, () => unpacked)}`,
      };
    });
  },
};

/** Of GitHub's thousand endpoints, those that `src/github` names are kept. */
const octokit = {
  name: 'octokit',
  setup(build) {
    build.onLoad({ filter: /plugin-rest-endpoint-methods\/dist-src\/generated\/endpoints\.js$/ }, async ({ path }) => {
      const { default: all } = await import(path);
      const source = readdirSync('src/github')
        .map((name) => readFileSync(`src/github/${name}`, 'utf8'))
        .join('');
      const kept = {};
      for (const [, scope, name] of source.matchAll(/octokit\s*\.(\w+)\s*\.(\w+)/g))
        (kept[scope] ??= {})[name] = all[scope][name];
      return { contents: `export default ${JSON.stringify(kept)}` };
    });
  },
};

export const trimmers = [openai, undici, prices, octokit];
