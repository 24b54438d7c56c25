import { parseContract } from '../../../src/goal/contract/contract.ts';
import { markPassing, prdContract } from '../../../src/loop/modes/steps/file/prd.ts';
import { withEntry } from '../../../src/loop/modes/steps/file/progress-file.ts';
import { placementFor } from '../../../src/settings/placement.ts';
import { resolveSettings } from '../../../src/settings/settings.ts';

const story = (id, more) => ({ id, title: `Story ${id}`, acceptanceCriteria: ['`npm test` passes'], ...more });
const prd = (fields) => JSON.stringify({ project: 'Shop', userStories: [story('A')], ...fields }, undefined, 2);

test('stories run by priority, and their criteria stay prose', () => {
  const userStories = [story('C'), story(2, { priority: 10 }), story('A', { priority: 9, passes: true })];
  expect(prdContract('prd.json', prd({ userStories }), 'Check: `make`')).toMatchObject({
    checks: [{ command: 'make' }],
    stories: [{ id: 'A', passes: true }, { id: '2', text: '- `npm test` passes' }, { id: 'C' }],
  });
});

test.each([
  ['{\n  "project": "Shop"\n  "userStories": []\n}', 'line 3, column 3: comma expected'],
  ['', 'line 1, column 1: value expected'],
  ['[]', '`the file`: expected a list of stories'],
  ['["Do it"]', '`[0]`: expected an object with a `title`'],
  [prd({ userStories: [{ id: 1 }] }), '`userStories[0]`: expected a `title` or a `description`'],
  [prd({ userStories: [story('A', { priority: 'soon' })] }), '`userStories[0].priority`: expected a number'],
  [prd({ userStories: undefined }), 'by itself or as `userStories`, and there is none'],
  [
    prd({ userStories: [story('A', { passes: 'no' })] }),
    'line 10, column 17: `userStories[0].passes`: expected boolean',
  ],
  [prd({ userStories: [story('A'), story('A')] }), '`userStories[1].id`: an earlier story has the same id'],
  [prd({ branchName: 'ralph/my feature' }), '`branchName`: git allows no such branch'],
])('a broken file is refused with the place of the fault (%#)', (source, fault) => {
  expect(() => prdContract('prd.json', source, '')).toThrow(fault);
});

test('marking a story changes nothing else, whatever saved the file', () => {
  const source =
    '\ufeff{\r\n\t"extra": 1.50,\r\n\t"userStories": [\r\n\t\t{ "id": "甲", "title": "\\u00e9", "passes" : false },\r\n\t\t{\r\n\t\t\t"id": "B", "title": "b"\r\n\t\t},\r\n\t\t{ "id": "C", "title": "c", "passes": false }\r\n\t]\r\n}';
  expect(markPassing('prd.json', source, [{ id: '甲' }, { id: 'B' }])).toBe(
    source.replace('false', 'true').replace('"b"', '"b",\r\n\t\t\t"passes": true'),
  );
});

test("progress.txt keeps Ralph's layout, with lessons gathered at the top once", () => {
  const add = (file, id, summary) => withEntry(file, { id, title: 'A story' }, [{ summary }], '2026-01-02');
  const file = add(
    add(add(undefined, 'A', 'Did a.'), 'B', 'Did b.\nLesson: Use cents.'),
    'C',
    'Lesson: Use cents.\nLesson: $& is text.',
  );
  expect(file.split(/^(?=## )/m).map((part) => part.trim())).toEqual([
    '# Ralph Progress Log\nStarted: 2026-01-02\n---',
    '## Codebase Patterns\n- Use cents.\n- $& is text.',
    '## 2026-01-02 - A\n- Did a.\n---',
    '## 2026-01-02 - B\n- Did b.\n- **Learnings for future iterations:**\n  - Use cents.\n---',
    '## 2026-01-02 - C\n- A story\n- **Learnings for future iterations:**\n  - Use cents.\n  - $& is text.\n---',
  ]);
  expect(add('Log\r\n---\r\n', 'A', 'Did a.')).toBe('Log\r\n---\r\n\r\n## 2026-01-02 - A\r\n- Did a.\r\n---\r\n');
});

test('the default turn limit allows for the stories, and a stated one stands', () => {
  const contract = {
    ...parseContract({ text: 'x', trusted: true }),
    stories: Array.from({ length: 38 }, (_, index) => ({ passes: index < 4 })),
  };
  const turns = (inputs) => placementFor(resolveSettings(inputs), contract, '1', 'main').limits.turns;
  expect([turns({}), turns({ 'max-turns': '20' })]).toEqual([102, 20]);
});
