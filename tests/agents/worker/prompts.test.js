import { layoutOf, opening, systemPrompt } from '../../../src/agents/worker/prompts.ts';
import { aGoal } from '../../support/goals.js';

test('a small repository is listed whole', () => {
  expect(layoutOf(['README.md', 'src/a.js'])).toEqual(['README.md', 'src/a.js']);
});

test('a crowded top level does not hide the folders', () => {
  const loose = Array.from({ length: 50 }, (_, index) => `flag${index}.go`);
  expect(layoutOf(['.github/goal.yml', ...loose, 'verify/a.sh', 'verify/b/c.sh'])).toEqual([
    'verify/',
    ...loose,
    '.github/',
  ]);
});

test('the opening of a fresh context does not grow over 100 turns', () => {
  const size = (turns) => {
    const journal = Array.from({ length: turns }, (_, index) => ({
      number: 100 + index,
      summary: `Step ${100 + index}.\nLesson: Number ${100 + index}.`,
    }));
    return opening(
      aGoal({ journal }),
      { layout: [], conventions: { guides: [], subjects: [] } },
      { task: 'Fix it', sections: [] },
      96_000,
    ).length;
  };
  expect([size(100), size(500)]).toEqual([size(15), size(15)]);
});

test('only the prompt of `tool-calls: text` has the advice for very small models', () => {
  const advice = /talk does nothing|Find the cause first|copying old exactly|read its error/g;
  expect(systemPrompt({ writesCallsAsText: true }).match(advice)).toHaveLength(4);
  expect(systemPrompt({ writesCallsAsText: false })).not.toMatch(advice);
});
