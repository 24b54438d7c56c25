// Builds dist/ and goal.schema.json. The same source always gives the same bytes, and then no file is touched.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import * as z from 'zod';
import { fileSchema } from '../src/settings/schema.ts';

const { metafile, outputFiles } = await build({
  // `action` is what `index` loads for an event that concerns us. It has a fixed name so that tests can give it a clock.
  entryPoints: {
    index: 'src/entry/action/index.ts',
    action: 'src/entry/action/main.ts',
    post: 'src/entry/action/post.ts',
    cli: 'src/entry/cli/index.ts',
  },
  loader: { '.yml': 'text' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  write: false,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  alias: {
    // The main file of @actions/github reads the event once, on import, and loads an Octokit and undici.
    '@actions/github/lib/context.js': './node_modules/@actions/github/lib/context.js',
    // jsonc-parser's main file is a UMD module, which no bundler can follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // The artifact client is only asked to upload one file as it is.
    archiver: './scripts/left-out.js',
    'unzip-stream': './scripts/left-out.js',
    // The MCP client's default validator is never used, and its build for workers has the smaller one.
    '@modelcontextprotocol/client/_shims': './node_modules/@modelcontextprotocol/client/dist/shimsWorkerd.mjs',
  },
  legalComments: 'none',
  define: { VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version) },
  // The CommonJS packages in the bundle call require().
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const notices = new Map();
for (const folder of [...packages].sort()) {
  const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(`${folder}/${file}`, 'utf8') : license;
  // Most share their terms, and differ only in who holds the copyright.
  const holder = /^[\s#]*(?:Copyright\b(?! notice| license| owner)|©).*$/gm;
  const terms = text
    .replace(holder, '')
    .replace(/^\W*(?:The )?MIT Licen[cs]e.*/i, 'MIT License.')
    .replace(/\s+/g, ' ')
    .trim();
  notices.set(
    terms,
    new Set([
      ...(notices.get(terms) ?? []),
      [name, ...(text.match(holder) ?? []).map((line) => line.trim())].join(': '),
    ]),
  );
}
const files = new Map(outputFiles.map(({ path, text }) => [path, text]));
files.set(
  resolve('dist/licenses.txt'),
  [...notices].map(([terms, holders]) => `${[...holders].join('\n')}\n\n${terms}\n`).join('\n---\n\n'),
);

const schema = { ...z.toJSONSchema(fileSchema, { io: 'input' }), title: 'Goalkeeper settings (.github/goal.yml)' };
files.set('goal.schema.json', `${JSON.stringify(schema, undefined, 2)}\n`);

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) {
  if (!files.has(resolve('dist', name))) rmSync(resolve('dist', name), { recursive: true });
}
for (const [path, text] of files) {
  const mode = text.startsWith('#!') ? 0o755 : 0o644;
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text, { mode });
}
