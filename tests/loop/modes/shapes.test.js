import { followedContract, markDone } from '../../../src/loop/modes/steps/file/follow.ts';

const follow = (file, source) => followedContract(file, '', async () => source);
const outline = ({ stories }) => stories.map(({ id, title, passes }) => `${id} ${title}${passes ? ' ✓' : ''}`);

test.each([
  [
    [
      { category: 'cart', description: 'Sum', steps: ['Add two'], passes: false },
      { description: 'Tax', passes: true },
    ],
    ['1 Sum', '2 Tax ✓'],
  ],
  [
    {
      features: [
        { name: 'Sum', priority: 'low' },
        { name: 'Tax', priority: 'High' },
      ],
    },
    ['2 Tax', '1 Sum'],
  ],
  [
    {
      tasks: [
        { id: 7, title: 'Sum', status: 'done' },
        { id: 8, title: 'Tax', status: 'pending' },
      ],
    },
    ['7 Sum ✓', '8 Tax'],
  ],
  [{ phases: [{ name: 'One', user_stories: [{ id: 'A', title: 'Sum', acceptance_criteria: ['Adds'] }] }] }, ['A Sum']],
])('a prd.json of %j runs, and keeps its fields when it is marked', async (prd, stories) => {
  const source = `\ufeff${JSON.stringify(prd, undefined, '\t').replaceAll('\n', '\r\n')}`;
  const contract = await follow('prd.json', source);
  expect(outline(contract)).toEqual(stories);

  const marked = markDone('prd.json', source, contract.stories);
  expect((await follow('prd.json', marked)).stories.filter(({ passes }) => !passes)).toEqual([]);
  const withoutFlags = (text) => text.replace(/,\s*"passes": \w+/g, '');
  expect(withoutFlags(marked)).toBe(withoutFlags(source));
});

test("a story's unknown fields reach the worker", async () => {
  const { stories } = await follow('prd.json', '[{"description": "Sum", "steps": ["Add two"], "files": ["cart.js"]}]');
  expect(stories[0].text).toBe('- Add two\nfiles: cart.js');
});

const PLAN = `# Checkout

Some context.

## Task 1: Sum
- [x] Add prices
- [ ] Count quantities
  - [ ] Default to one

\`\`\`
- [ ] An example
\`\`\`

## Notes
- [A link](https://example.com)

## Task 2: Tax
* [ ] Add tax
`;

test.each([
  ['clean', PLAN],
  ['from Windows', `\ufeff${PLAN.replaceAll('\n', '\r\n')}`],
  ['typed with no-break spaces', PLAN.replace(/(?<=^(?:##|-|\*)) /gm, '\u00a0')],
  ['with front matter', `---\ntitle: Other\n---\n${PLAN}`],
])('a plan that is %s has its heading as the title, and a story for each group', async (_, source) => {
  const contract = await follow('tasks.md', source);
  expect([contract.title, ...outline(contract)]).toEqual(['Checkout', 'Task 1 Sum', 'Task 2 Tax']);
  expect(markDone('tasks.md', source, contract.stories.slice(0, 1))).toBe(
    source.replace(/\[ \](?= Count| Default)/g, '[x]'),
  );
});

test('a flat list has a story for each box, and a plan with no box has none', async () => {
  expect(outline(await follow('tasks.md', '# Checkout\n1. [X] Sum\n2. [ ] 加税'))).toEqual(['1 Sum ✓', '2 加税']);
  expect(await follow('plan.md', '# Checkout\nAdd tax.')).not.toHaveProperty('stories');
});

test('a box that a person added meanwhile stays open', async () => {
  const { stories } = await follow('tasks.md', PLAN);
  expect(markDone('tasks.md', `${PLAN}* [ ] Round it\n`, stories)).toMatch(/\[x\] Add tax\n\* \[ \] Round it/);
});
