import { parseContract } from '../../../src/goal/contract/contract.ts';
import { visibleComment } from '../../../src/lib/text/markdown.ts';

const parse = (text) => parseContract({ text: visibleComment(text), trusted: true });

test.each([
  ['Port it\nParallel: 4', 4],
  ['Port it\r\n\r\nparallel:4 jobs.\r\n', 4],
  ['Port it\n- **Parallel:** 3', 3],
  ['Port it\nPARALLEL：４', 4],
  ['Port it. Parallel: 2', 2],
  ['Port it\nParallel: 50', 8],
  ['Port it\nParallel: no', undefined],
  ['Port it\n```yaml\nparallel: 4\n```', undefined],
  ['Port it\n> Parallel: 4', undefined],
  ['Port it\nThe option `parallel: 4` is ignored', undefined],
])('%j allows %s jobs', (text, parallel) => {
  const contract = parse(text);
  expect([contract.parallel, contract.title, contract.budget]).toEqual([parallel, 'Port it', {}]);
});

test('the line is no part of the section before it', () => {
  const { parallel, checks, budget } = parse('Port it\nCheck: make test\nParallel: 4\nBudget: 30 turns');
  expect([parallel, checks, budget]).toEqual([4, [{ command: 'make test' }], { turns: 30 }]);
});

test.each([
  ['Parallel: 0', 'a number of jobs'],
  ['Parallel: 2.5', 'a number of jobs'],
  ['Parallel: four', 'a number of jobs'],
  ['Parallel: 2\nParallel: 3', 'two numbers'],
  ['Parallel: 2\nMetric: `npm run bench` p95 lowest', 'one turn at a time'],
])('%j is refused with its cause', (lines, cause) => {
  expect(() => parse(`Port it\n${lines}`)).toThrow(cause);
});
