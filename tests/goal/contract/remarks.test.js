import { parseContract } from '../../../src/goal/contract/contract.ts';
import { extendContract, objectivesOf } from '../../../src/goal/contract/extend.ts';
import { findCommand } from '../../../src/goal/contract/find-command.ts';

const contractOf = (text) => parseContract({ text, trusted: true });

test.each([
  ['/goal pause', { words: 'pause', preamble: '' }],
  ['Thanks!\n\n/goal add a README', { words: 'add a README', preamble: 'Thanks!' }],
  ['Thanks!\r\n\r\n/Goal add a README\r\nCheck: `true`', { words: 'add a README\nCheck: `true`', preamble: 'Thanks!' }],
  ['\ufeff谢谢\n／goal pause', { words: 'pause', preamble: '谢谢' }],
  ['> an old remark\n\n/goal pause', { words: 'pause', preamble: '> an old remark' }],
  ['Hello\n\n/goal pause\n\n/goal resume', { doubt: expect.stringContaining('more than one') }],
  ['You can type:\n\n/goal clear', { doubt: expect.stringContaining('example') }],
  ['Hello\n\n    /goal clear', { doubt: expect.stringContaining('example') }],
  ['> an old remark\n/goal clear', { doubt: expect.stringContaining('quotation') }],
  ['Thanks, /goal add a README', { doubt: expect.stringContaining('start of a line') }],
  ['> /goal clear\n\nWhy?', undefined],
  ['Try\n```\n/goal clear\n```', undefined],
  ['It answers to `/goal clear`.', undefined],
  ['Hello\n<!--\n/goal clear\n-->', undefined],
  ['See\n/goals/list', undefined],
])('the command in %j', (body, found) => {
  expect(findCommand(body, '/goal')).toEqual(found);
});

test.each([
  ['Fix the cart\nBase: release/1', 'release/1'],
  ['Fix the cart\r\n\r\n**base:** `release/1.x`\r\n', 'release/1.x'],
  ['Fix the cart. Base: origin/release/1', 'release/1'],
  ['Fix the cart\nBase：release/1', 'release/1'],
  ['Fix the cart\n### Base branch\n\nrelease/1', 'release/1'],
  ['Parse numbers in any base: 2, 8 or 16', undefined],
  ['Fix the cart\nBase: the class that all carts extend', undefined],
  ['Fix the cart\n```\nbase: main\n```', undefined],
])('the base of %j is %s', (text, base) => {
  expect(contractOf(text).base).toBe(base);
});

test('two bases are refused by name', () => {
  expect(() => contractOf('Fix the cart\nBase: one\nBase: two')).toThrow('`one` and `two`');
});

test('an addition keeps the title, and every objective, check and protected path', () => {
  const first = contractOf('Fix the cart\nCheck: `make test`\nMust not: change `docs/**`');
  const both = extendContract(first, contractOf('Add a README\nCheck: `test -f README.md`\nCheck: `make test`'));
  expect(both).toMatchObject({ title: 'Fix the cart', protect: ['docs/**'] });
  expect(both.checks.map(({ command }) => command)).toEqual(['make test', 'test -f README.md']);
  expect(objectivesOf(both).map((text) => text.split('\n')[0])).toEqual(['Fix the cart', 'Add a README']);
});
