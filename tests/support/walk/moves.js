// What people do to a goal. A move that does not fit the moment does nothing.
import { people } from '../github/hub.js';

const say = (text) => (walk) => walk.say(text);

const personsTest = (n) => ({
  [`test/person-${n}.test.js`]: `import assert from 'node:assert';
import test from 'node:test';
import { total } from '../src/cart.js';
test('person ${n}', () => assert.equal(total([]), 0));
`,
});

function review(state, fields) {
  return ({ world, openPull, events }) => openPull && events.push(world.hub.review(openPull.number, state, fields));
}

function pushToBranch(files) {
  return (walk) => {
    const { git } = walk.world;
    const branch = walk.openPull?.branch;
    if (!branch) return;
    const n = walk.next();
    const written = { [`people/${n}.txt`]: `${n}`, ...files(n, (path) => git.read(branch, path)) };
    walk.pushes.push({ branch, commit: git.push(branch, written), path: `people/${n}.txt`, written });
  };
}

function closePull(merged) {
  return (walk) => {
    const { hub, git } = walk.world;
    const pull = walk.openPull;
    if (!pull) return;
    if (merged) {
      const tree = walk.mergedTree(pull);
      if (!tree) return;
      git.git('update-ref', `refs/heads/${pull.base}`, git.git('commit-tree', tree, '-p', pull.base, '-m', 'Squashed'));
      // Whoever merges before any run has seen a rewrite brings the file back themselves.
      Object.assign(walk, { droppable: undefined, isRewritten: false });
    }
    pull.wasProven = hub.statuses.some(({ sha }) => sha === walk.goal?.work.head);
    walk.events.push(hub.close(pull.number, { merged }));
  };
}

/** Each with its weight. */
export const MOVES = {
  pause: [3, say('/goal pause')],
  resume: [4, say('/goal resume')],
  steer: [2, say('Mind the rounding, and keep the names.')],
  status: [1, say('/goal status')],
  followUp: [2, say('/goal also add a note for the release')],
  question: [1, say('/goal side why is the total wrong?')],
  edit: [1, say('/goal edit: Fix the total and the discount')],
  clear: [1, say('/goal clear')],
  stopInProse: [1, say('/goal もうやめてください')],
  praise: [1, say('Danke, das sieht gut aus.')],
  questionInProse: [1, say('/goal What is left to do?')],
  spend: [1, say('/goal spend')],
  check: [1, say('/goal check')],
  askForReview: [2, say('/goal review')],
  askForReviewInProse: [1, say('/goal please look it over, and change nothing')],
  typo: [1, say('/goal resume --max-cots 3')],
  stranger: [1, (walk) => walk.say('/goal clear', people.stranger)],
  review: [3, review('CHANGES_REQUESTED', { comments: [{ path: 'src/cart.js', body: 'Please rename this.' }] })],
  reviewAsks: [1, review('COMMENTED', { comments: [{ path: 'src/cart.js', body: 'Why is this needed?' }] })],
  reviewPraises: [1, review('COMMENTED', { body: 'Danke!' })],
  ciFails: [
    1,
    ({ world, openPull, events }) => openPull && events.push(world.hub.ci(openPull.branch, { test: 'It failed.' })),
  ],
  pushTest: [2, pushToBranch(personsTest)],
  push: [2, pushToBranch(() => ({}))],
  pushText: [2, pushToBranch((n, read) => ({ 'CHANGES.md': `${read('CHANGES.md')}\nperson ${n}\n` }))],
  pushBinary: [2, pushToBranch((n) => ({ 'logo.png': `person ${n}\0` }))],
  pushFault: [2, pushToBranch(() => ({ BROKEN: 'x' }))],
  advanceBase: [2, (walk) => walk.pushToBase({ [`base/${walk.next()}.txt`]: 'x' })],
  conflictInBase: [2, (walk) => walk.pushToBase({ 'CHANGES.md': `base ${walk.next()}\n` })],
  rewriteBase: [
    3,
    (walk) => {
      const { git } = walk.world;
      if (!walk.droppable || walk.base !== git.defaultBranch) return;
      const files = Object.fromEntries(git.files(walk.base).map((path) => [path, git.bytes(`${walk.base}:${path}`)]));
      git.push(walk.base, { ...files, 'dropped.txt': null }, { onto: walk.droppable });
      Object.assign(walk, { droppable: undefined, isRewritten: true });
    },
  ],
  renameBase: [2, (walk) => walk.world.hub.renameBranch(walk.base, `trunk-${walk.next()}`)],
  retarget: [
    1,
    (walk) => {
      const name = `release-${walk.next()}`;
      if (!walk.openPull) return;
      walk.world.git.push(name, { [`base/${name}.txt`]: 'x' }, { onto: walk.world.git.tip(walk.base) });
      walk.openPull.base = name;
    },
  ],
  merge: [2, closePull(true)],
  close: [1, closePull(false)],
  deleteIssue: [1, ({ world, openPull }) => openPull && world.hub.deleteIssue(1)],
  deleteCard: [
    1,
    ({ world: { hub } }) => hub.deleteComment(hub.comments.find(({ body }) => body.startsWith('<!-- goalkeeper:card'))),
  ],
  schedule: [2, ({ world, events }) => events.push(world.hub.schedule())],
};

/** The ways to state an amount, each of which allows `STATED_COST` from then on. */
export const STATED_COST = 0.15;
export const STATEMENTS = [
  '/goal resume $0.15',
  '/goal also mind the rounding\nBudget: $0.15',
  '/goal also mind the names, and keep it under $0.15',
];
