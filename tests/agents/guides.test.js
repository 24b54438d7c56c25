import { FolderGuides, guidesFor, guidesText } from '../../src/agents/worker/conventions.ts';
import { readGuides } from '../../src/agents/worker/guides.ts';

const guidesIn = (files) => readGuides({ read: async (_commit, path) => files[path] }, 'commit', Object.keys(files));
const shownFor = (guides, ...paths) => guidesFor(guides, paths).map(({ path }) => path);

test("every tool's guides for all work are shown", async () => {
  const files = {
    'AGENTS.md': 'One.',
    '.claude/CLAUDE.md': 'Two.',
    'GEMINI.md': 'Three.',
    '.github/copilot-instructions.md': 'Four.',
    '.cursorrules': 'Five.',
    '.claude/rules/style.md': 'Six.',
    '.github/instructions/all.instructions.md': '---\r\napplyTo: "**"\r\n---\r\nSeven.',
    '.cursor/rules/core.mdc': '---\ndescription:\nglobs: *.go\nalwaysApply: true\n---\nEight.',
  };
  const guides = await guidesIn({ 'README.md': 'No guide.', 'NOT-AGENTS.md': 'No guide.', ...files });
  expect(shownFor(guides)).toEqual(Object.keys(files));
  expect(guidesText(guides, 24_000)).not.toContain('applyTo');
});

test.each([
  ['app/(shop)/AGENTS.md', '', 'app/(shop)/a/b.ts', 'app/shop/b.ts'],
  ['src/CLAUDE.md', '', 'src', 'srcs/a.ts'],
  ['.github/instructions/a.instructions.md', 'applyTo: "**/*.cs,**/*.csproj"', 'a/b.csproj', 'a/b.ts'],
  ['.cursor/rules/a.mdc', 'globs: *.go, src/**/*.{ts,tsx}\nalwaysApply: false', 'src/a/b.tsx', 'b.tsx'],
  ['web/.cursor/rules/a.mdc', 'globs: ["*.go", "lib/"]', 'web/a/b.go', 'a/b.go'],
  ['.claude/rules/a.md', 'paths:\n  - "api/**"\n  - \'db/*.sql\'\nother: x', 'db/a.sql', 'db/a.ts'],
])('%s with %j is handed over for %s, and not for %s', async (path, front, inside, outside) => {
  const guides = await guidesIn({ [path]: `${front && `---\n${front}\n---\n`}The rule.` });
  const handed = new FolderGuides(guides);
  handed.notePaths([outside, '']);
  expect([shownFor(guides), handed.pending(1000)]).toEqual([[], undefined]);
  handed.notePaths([inside]);
  expect(handed.pending(1000).text).toContain(`# ${path}\nThe rule.`);
  expect(shownFor(guides, inside)).toEqual([path]);
});

test('a rule that applies on request is named by its description, and a manual one not at all', async () => {
  const guides = await guidesIn({
    '.cursor/rules/db.mdc': '---\ndescription: Migrations\nglobs:\nalwaysApply: false\n---\nLONG TEXT',
    '.cursor/rules/manual.mdc': '---\ndescription:\nglobs:\n---\nMANUAL',
  });
  expect(guidesText(guides, 1000)).toBe('# .cursor/rules/db.mdc\nRead this file if it bears on the goal: Migrations');
});

test('imports are followed from the guide, outside code, within the repository, and not in a circle', async () => {
  const guides = await guidesIn({
    'CLAUDE.md': 'See @docs/rules.md. Not `@docs/code.md`, me@docs/code.md, @../outside.md or @~/own.md.',
    'docs/rules.md': 'Rules, and @./more.md',
    'docs/more.md': 'More, and @../CLAUDE.md',
    'docs/code.md': 'Code.',
    'src/AGENTS.md': '@local.md @docs/rules.md',
    'src/local.md': 'Local.',
  });
  const always = ['CLAUDE.md', 'docs/rules.md', 'docs/more.md'];
  expect(shownFor(guides)).toEqual(always);
  expect(shownFor(guides, 'src/a.js')).toEqual([...always, 'src/AGENTS.md', 'src/local.md']);
});

test('what several guides say is shown once, unless they are for different folders', async () => {
  const rule = 'Prices are whole cents, and are never held in a floating-point number.';
  const guides = await guidesIn({
    'AGENTS.md': `Shop\n\n${rule}`,
    'GEMINI.md': `Shop\n\n${rule}`,
    'CLAUDE.md': `Claude\n\n${rule}\n\n@AGENTS.md`,
    'a/AGENTS.md': 'Tabs.',
    'b/AGENTS.md': 'Tabs.',
  });
  expect(guidesText(guides, 1000).split(rule)).toHaveLength(2);
  expect(shownFor(guides, 'b/x')).toEqual(['AGENTS.md', 'CLAUDE.md', 'b/AGENTS.md']);
});

test('many long guides keep to the size, and those with no room are named', async () => {
  const files = Array.from({ length: 12 }, (_, index) => [`.claude/rules/${index}.md`, `${index} `.repeat(5000)]);
  const text = guidesText(await guidesIn(Object.fromEntries(files)), 6000);
  expect(text.length).toBeLessThan(6600);
  expect(text).toContain('More guides: `.claude/rules/10.md`, `.claude/rules/11.md`');
});

test('every folder of a large repository gets its guide, and one that was shortened says so', async () => {
  const folders = Array.from({ length: 600 }, (_, index) => [`p${index}/AGENTS.md`, `Rule ${index}. `.repeat(1000)]);
  const guides = await guidesIn(Object.fromEntries(folders));
  const textFor = (path) => guidesText(guidesFor(guides, [path]), 24_000);
  expect(textFor('p400/a.js')).toMatch(/Rule 400\.$/);
  expect(textFor('p599/a.js')).toMatch(/Rule 599\.[^]*\[Read the file for the rest\]$/);
});
