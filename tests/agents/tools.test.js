import { bashTool } from '../../src/agents/tools/bash.ts';
import { editTool, replaceOnce, writeTool } from '../../src/agents/tools/edit.ts';
import { readTool } from '../../src/agents/tools/read.ts';
import { openWorkspace } from '../support/workspace.js';

let checkout;
const use = (tool, given, limit = 1000) =>
  tool.run(JSON.stringify(given), { limit, signal: new AbortController().signal });

beforeAll(async () => {
  const { workspace, commit } = await openWorkspace();
  const lines = Array.from({ length: 500 }, (_, index) => `line ${index + 1}`).join('\n');
  checkout = await workspace.openCheckout(
    commit({ 'lines.txt': lines, 'image.bin': Buffer.from([1, 0, 2]), 'latin.txt': Buffer.from('café', 'latin1') }),
    'goal/1',
  );
});

test('long output shows its start and end, and where the rest is', async () => {
  const { text: result, hasFailed } = await use(bashTool(checkout, 60), {
    command: 'seq 100000; exit 3',
    timeout: null,
  });
  expect(hasFailed).toBe(true);
  expect(result).toMatch(/^1\n2\n[\s\S]*left out[\s\S]*100000\n\[The whole output is in \S+\]\n\[Exit code 3\]$/);
  expect(await use(bashTool(checkout, 60), { command: `sed -n 50000p ${/is in (\S+)\]/.exec(result)[1]}` })).toBe(
    '50000',
  );
});

test.each([
  [30, 39],
  [2, 29],
])('a read of %d lines ends at line %d, and names the offset to go on from', async (limit, last) => {
  const lines = (await use(readTool(checkout), { path: 'lines.txt', offset: '10', limit })).split('\n');
  expect([lines[0], ...lines.slice(-2)]).toEqual([
    'line 10',
    `line ${last}`,
    `[Lines 10-${last} of 500. Go on with offset ${last + 1}]`,
  ]);
});

test('any file name is only a name', async () => {
  const path = '-n/$(touch x) "購" *.txt';
  await use(writeTool(checkout), { path, content: 'one\n' });
  await use(editTool(checkout), { path, old: 'one', new: '$& two' });
  expect(await use(readTool(checkout), { path })).toBe('$& two');
});

test.each([
  [readTool, { path: 'none.txt' }, 'does not exist'],
  [readTool, { path: '.' }, 'is a folder'],
  [readTool, { path: '/dev/zero' }, 'does not exist'],
  [readTool, { path: 'image.bin' }, 'is binary'],
  [readTool, { file: 'lines.txt' }, 'read takes: path, offset, limit'],
  [editTool, { path: 'latin.txt', old: 'caf', new: 'x' }, 'not UTF-8'],
  [editTool, { path: 'lines.txt', old: 'line 49', new: 'x' }, 'occurs 11 times'],
  [editTool, { path: 'lines.txt', old: 'nowhere', new: 'x' }, 'not found'],
  [editTool, { path: 'lines.txt', old: '\n  line: 250\nmore', new: 'x' }, /are:\nline 247\n.*\nline 254$/s],
])('%p with %j tells the model what is wrong', async (tool, given, message) => {
  await expect(use(tool(checkout), given)).rejects.toThrow(message);
});

test('an edit forgives look-alikes, and changes only its span', () => {
  expect(replaceOnce('\ufeffkeep “this”  \r\nsay “hi” \r\nend\r\n', 'say "hi"\nend', 'a\nb')).toBe(
    '\ufeffkeep “this”  \r\na\r\nb\r\n',
  );
});
