import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { Remote } from '../../src/git/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { GoalStore } from '../../src/goal/store/goal-store.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { pictureKeeper } from '../../src/loop/worker/screenshots.ts';
import { describeSaved, keepPictures, readSaved } from '../../src/proof/gates/verifier/pictures.ts';
import { subjectOf } from '../../src/proof/gates/verifier/subject.ts';
import { noticeComment } from '../../src/report/markdown/comments.ts';
import { pullBodyOf, site } from '../support/goal-reports.js';
import { aGoal, aProof } from '../support/goals.js';
import { png } from '../support/png.js';
import { git, scratchFolder, writeFiles } from '../support/scratch.js';
import { markdown } from '../support/thread-page.js';

const SECRET = 'madeUp-secret-0123456789';

/** What is taken from a folder with these files, after a script has run in it. */
function saved(files, script) {
  const folder = join(scratchFolder(), 'evidence');
  writeFiles(folder, files);
  if (script) execSync(script, { cwd: folder });
  return readSaved(folder, [SECRET]);
}
const named = (...names) => Object.fromEntries(names.map((name, index) => [name, png(index + 1)]));

test('only raster images within the limits are taken, and the verifier is told of the rest', async () => {
  const files = {
    'a.svg': png(1),
    'b.png': '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
    'c.png': png(1, { padding: 2 ** 21 }),
    'd.png': png(8001),
    'e.png': Buffer.concat([png(1), Buffer.from(SECRET)]),
  };
  const old = await saved(files, 'ln -s a.svg f.png; mkfifo g.png; mkdir h.png');
  const now = await saved(named('a.svg', 'w', 'x', 'y', 'z\n'));
  const { lines, images } = describeSaved({ old, now });
  expect(images.map(({ mediaType }) => mediaType)).toEqual(Array(5).fill('image/png'));
  expect(lines.slice(1)).toEqual([
    'Before: "a.svg"',
    ...['a.svg', 'w', 'x', 'y'].map((name) => `After: "${name}"`),
    'Refused on the old code: "b.png" is not a PNG, JPEG, GIF or WebP image.',
    ...['c', 'd'].map((name) => `Refused on the old code: "${name}.png" is over 2 MB, or over 8,000 pixels a side.`),
    'Refused on the old code: "e.png" is a file that holds a secret.',
    ...['f', 'g', 'h'].map((name) => `Refused on the old code: "${name}.png" is not a regular file.`),
    'Refused on the new code: "z\\n" is past the limit of 4 pictures.',
  ]);
});

test.each([
  ['touch $(seq 20)', 'over 20'],
  ['cd ..; mv evidence other; ln -s other evidence', 'no longer a folder'],
  ['cd ..; rm -r evidence', 'no longer a folder'],
])('after `%s` nothing is taken', async (script, words) => {
  expect(await saved(named('a.png'), script)).toEqual({
    refusals: [expect.stringContaining(words)],
  });
});

describe('on a server', () => {
  async function open(origin = scratchFolder()) {
    const repository = await Repository.create(join(scratchFolder(), 'repository'), process.env.PATH);
    const store = new GoalStore(repository, new Remote(repository, origin, {}, systemClock, 1), 'refs/goals/', {});
    const events = [];
    const note = (event) => events.push(event.type);
    const keeper = pictureKeeper({ store, state: { goal: { id: '1' }, apply: note }, host: { emit: note } });
    const keep = async (witness, ...sides) => {
      const comparisons = await Promise.all(
        sides.map(async (files) => ({ old: await saved(named('a')), now: await saved(files) })),
      );
      return keepPictures({ repository, options: { keepPictures: keeper } }, comparisons, witness);
    };
    return { repository, store, events, keep };
  }

  test("the witness's pictures come first and then the latest, and a later proof keeps the earlier ones reachable", async () => {
    const origin = scratchFolder();
    git(origin, ['init', '-q', '--bare']);
    const first = await (await open(origin)).keep(1, named('a'), named('b', 'c'), named('d', 'a', 'e'));
    expect(first.pairs).toEqual([
      { name: 'a', before: '1-old.png', after: '1-new.png' },
      ...['d', 'e', 'b'].map((name, index) => ({ name, after: `${index + 2}-new.png` })),
    ]);
    const second = await (await open(origin)).keep(undefined, named('a'));
    expect(git(origin, ['rev-list', 'refs/goals/pictures.1'])).toBe(`${second.commit}\n${first.commit}`);

    const { store, repository } = await open(origin);
    expect([await store.all(), await repository.has(second.commit)]).toEqual([[], false]);
  });

  test('pictures that cannot be pushed get no link, and stop nothing', async () => {
    const { keep, events } = await open();
    expect([await keep(undefined, named('a')), events]).toEqual([undefined, ['warning', 'caution_noted']]);
  });
});

test("a picture's name stays text, in the pull request and in the comment on a person's own", () => {
  const commit = 'c'.repeat(40);
  const pairs = [{ name: '`|![x](http://a.example/x)\n<img src=x> @ada', after: '1-new.png' }];
  const evidence = { comparisons: [], pictures: { commit, pairs } };
  const proof = aProof({}, { gates: [{ gate: 'verifier', title: 'Verifier', outcome: 'passed', note: '', evidence }] });
  const stop = { reason: 'checked', detail: '' };
  const goal = { ...aGoal(), status: 'complete', stop, proof };
  const sources = (text) => [...markdown.render(text).matchAll(/<img src="?([^" ]+)/g)].map(([, url]) => url);
  const comment = (fields) => noticeComment({ ...goal, ...fields }, { kind: 'stop', stop }, site);
  const link = `${site.url}/blob/${commit}/1-new.png?raw=true`;
  expect([pullBodyOf(goal), comment({ adopted: true }), comment()].map(sources)).toEqual([[link], [link], []]);
  expect(pullBodyOf(goal)).toContain('| No picture | [![After]');
});

test.each([
  ['src/Cart.jsx', [], true],
  ['public/style.css', [], true],
  ['public/app.js', ['public/index.html'], true],
  ['server/prices.go', ['server/cart.html'], true],
  ['src/parse.ts', ['tests/page.html'], false],
])('the verifier is told of the browser for a change to %s beside %s: %s', async (path, files, isTold) => {
  const candidate = {
    change: {},
    options: {},
    checkRunner: { trusted: {} },
    changes: async () => [{ path }],
    repository: {
      files: async () => files,
      diff: async () => '',
      readAll: async () => new Map(),
      recentSubjects: async () => [],
    },
  };
  expect((await subjectOf(candidate, {})).hasPages).toBe(isTold);
});

test('a script that proves the change is in the pull request once', () => {
  const witnesses = [{ kind: 'comparison', name: 'comparison 1' }];
  const goal = {
    ...aGoal(),
    status: 'complete',
    stop: { reason: 'proven', detail: '' },
    proof: aProof({}, { witnesses }),
  };
  expect(pullBodyOf(goal)).not.toContain('What fails on the old code');
});
