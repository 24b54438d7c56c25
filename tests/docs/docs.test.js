import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { engines } from '../../src/agents/worker/engines.ts';
import { readTrigger } from '../../src/host/github/inbound/trigger.ts';
import { isFault, reasons } from '../../src/lib/errors/reasons.ts';
import { summaryOf } from '../../src/report/summary.ts';
import { defaults, fileSchema, inputsSchema, sharedShape } from '../../src/settings/schema.ts';
import { aGoal } from '../support/goals.js';
import { readFiles } from '../support/scratch.js';

const read = (path) => readFileSync(path, 'utf8');
const action = load(read('action.yml'));
const names = (...objects) => objects.flatMap((object) => Object.keys(object)).sort();
const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...Object.keys(readFiles('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** Where each link of a page leads, other than to another site. */
function linksOf(page) {
  return [...read(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)#"]*)(?:#([^)"]+))?/g)].map(([, target, anchor]) => ({
    page,
    file: target ? join(dirname(page), target) : page,
    anchor,
  }));
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const prose = read(page).replace(/^```[\s\S]*?^```/gm, '');
  return [...prose.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The links that lead to no file, or to no heading in it. */
const brokenAmong = (links) =>
  links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));

/** The second cell of each row under a heading of the reference, by the name in its first. */
function table(heading) {
  const section = read('docs/reference.md').split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  return Object.fromEntries(
    [...section.matchAll(/^\| `([\w-]+)` \|([^|]*)\|/gm)].map(([, name, cell]) => [name, cell.trim()]),
  );
}

test('the docs list the inputs, keys and outputs that there are, with their defaults', () => {
  const [inputs, shared, keys] = ['Inputs', 'Inputs that are also keys', 'Keys'].map(table);
  expect([names(inputs, shared), names(shared), names(shared, keys)]).toEqual([
    names(action.inputs),
    names(sharedShape),
    names(fileSchema.shape),
  ]);
  expect(names(action.inputs)).toEqual(expect.arrayContaining(names(inputsSchema.shape)));
  expect([names(table('Outputs')), names(summaryOf(aGoal()), { transcript: '' })]).toEqual([
    names(action.outputs),
    names(action.outputs),
  ]);
  const plain = Object.entries(defaults).filter(([name, value]) => !Array.isArray(value) && name !== 'base-url');
  expect({ ...inputs, ...shared, ...keys }).toMatchObject(
    Object.fromEntries(
      plain.map(([name, value]) => [
        name,
        typeof value === 'number' ? `${value}` : `\`${{ true: 'on', false: 'off' }[value] ?? value}\``,
      ]),
    ),
  );
});

test('the docs list every reason with its status', () => {
  const stated = Object.entries(reasons).map(([reason, { status }]) => [
    reason,
    `\`${status}\`${isFault(reason) ? ' ✗' : ''}`,
  ]);
  expect(table('Reasons')).toEqual({ holds: '`complete`', ...Object.fromEntries(stated) });
});

test("the docs name the engines' pinned versions", () => {
  for (const { install } of Object.values(engines)) expect(read('docs/guides/models.md')).toContain(install.package);
});

test('every link between the pages leads to a file, and to a heading if it names one', () => {
  expect(pages).toContain('docs/guides/goals.md');
  expect(brokenAmong(pages.flatMap(linksOf))).toEqual([]);
});

test('every page that the source, the action or an example names is there, with the heading that it names', () => {
  const inFolder = (folder) => Object.keys(readFiles(folder)).map((name) => `${folder}/${name}`);
  const links = ['action.yml', 'CHANGELOG.md', ...['src', 'examples'].flatMap(inFolder)].flatMap((source) =>
    [...read(source).matchAll(/\b(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(([, file, anchor]) => ({
      source,
      file,
      anchor,
    })),
  );
  // Messages give docs/plan.md as an example of a file in the user's repository.
  const ours = links.filter(({ file }) => file !== 'docs/plan.md');
  expect(ours).not.toEqual([]);
  expect(brokenAmong(ours)).toEqual([]);
});

test('the README links every page', () => {
  const linked = ['README.md', ...linksOf('README.md').map(({ file }) => file)];
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);
});

test.each(Object.entries(readFiles('examples')).filter(([, text]) => text.includes('/goalkeeper@')))(
  '%s passes real inputs, and listens only to events that are acted on',
  (_, text) => {
    const { on, jobs } = load(text);
    const given = Object.values(jobs)[0].steps.at(-1).with;
    expect(names(action.inputs)).toEqual(expect.arrayContaining(names(given)));
    const facts = { issue: {}, comment: {}, label: {}, pull_request: {}, workflow_run: { conclusion: 'failure' } };
    const events = Object.entries(on).flatMap(([name, { types = [undefined] }]) =>
      types.map((type) => [name, { ...facts, action: type }]),
    );
    expect(
      events.filter(
        ([name, payload]) => !readTrigger(name, payload, { goal: '', objective: given.objective ?? '', name: '' }),
      ),
    ).toEqual([]);
  },
);
