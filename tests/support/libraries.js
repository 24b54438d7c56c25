// Jest loads every module again for each test file. These libraries have hundreds, so the tests get each as one file.
import { createRequire } from 'node:module';
import { join } from 'node:path';

const LIBRARIES = [
  '@anthropic-ai/sdk',
  'execa',
  'fast-xml-parser',
  'mdast-util-from-markdown',
  'mdast-util-gfm-footnote',
  'mdast-util-gfm-table',
  'micromark-extension-gfm-footnote',
  'micromark-extension-gfm-table',
  'openai',
  'zod',
];

const folder = () => join(process.env.TEST_FOLDER, 'libraries');

export function bundleLibraries() {
  return createRequire(import.meta.url)('esbuild').build({
    entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, name])),
    outdir: folder(),
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
  });
}

/** Jest's resolver. */
export function sync(name, options) {
  const isBundled = LIBRARIES.includes(name) && !options.basedir.includes('node_modules');
  return isBundled ? join(folder(), `${name}.mjs`) : options.defaultResolver(name, options);
}
