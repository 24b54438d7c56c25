import { ScriptGraph } from '../../src/proof/originals/command-closure.ts';

const FILES = {
  'package.json': JSON.stringify({ scripts: { test: 'node scripts/a.js' } }),
  Makefile: 'check: first\n\t@true\nfirst: check\n\t@npm test\n',
  'scripts/a.js': '',
};
const repository = { read: async (_, path) => FILES[path] };

test.each([
  'make',
  'while true; do node scripts/a.js; done',
  'sh -c "true && node scripts/a.js"',
  'NODE_OPTIONS="--require ./scripts/a.js" jest',
  'bash <<EOF\nnode scripts/a.js\nEOF',
  'echo "$(node scripts/a.js)"',
  'node "$(dirname "$0")/scripts/a.js"',
  'concurrently "npm:test"',
  'echo "unclosed\nnode scripts/a.js',
  'fi ) ; node scripts/a.js',
])('the script behind %j is found', async (command) => {
  const { files } = await new ScriptGraph(repository, 'commit', Object.keys(FILES)).closure(command);
  expect([...files]).toEqual(['scripts/a.js']);
});
