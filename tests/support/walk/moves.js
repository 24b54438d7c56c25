// What people do to a goal, and what its worker leaves in the tree. A move that does not fit the moment does nothing.
import { bash, carryOn, complete } from '../model/script.js';
import { stepOf } from '../steps.js';

/** It has no memory, so that any run can carry on. It keeps both sides of a conflict, and a person's picture. */
const WORK = `
find . -name '*.unmerged' -delete; sed -i -E '/^(<{7}|={7}|>{7})/d' CHANGES.md; rm -f BROKEN odd/key.txt
grep -qa person logo.png || printf 'worker %s\\0' $n > logo.png
mkdir -p work odd docs; echo $n > work/$n.txt; echo "worker $n" >> CHANGES.md`;

/** Steps leave this to the goal's own worker. They conflict with each other in all the rest. */
const FIX = `
if ! grep -q quantity src/cart.js; then sed -i 's/item.price/& * item.quantity/' src/cart.js; state=more
else sed -i 's|amount - percent;|amount - (amount * percent) / 100;|' src/cart.js; state=finished; fi`;

const ODD_TREES = [
  'mkfifo odd/.gitignore',
  'mkdir -p odd/closed && echo x > odd/closed/file && chmod 0 odd/closed',
  'git init -q odd/nested && echo x > odd/nested/file',
  "echo '*.utf16 working-tree-encoding=UTF-16' > odd/.gitattributes; printf odd > odd/a.utf16",
  'truncate -s 60M odd/huge.bin',
  'ln -sfn /no/such/place odd/link; printf x > "odd/$(printf \'a\\nb\\351\')"',
  'echo madeup_live_0123456789abcdefghij > odd/key.txt',
  'git add -A; git commit -qm "Work on the cart"',
  'rm -rf .git',
  'touch BROKEN',
];

export function workerReply(walk, request) {
  const { last } = request;
  const state = /^state=(\w+)$/m.exec(last)?.[1];
  if (state) return state === 'finished' || walk.chance(0.2) ? complete() : carryOn();
  const odd = walk.chance(0.3) ? walk.pick(ODD_TREES) : 'true';
  if (odd !== 'true') walk.log.push(`worker: ${odd}`);
  return bash(
    `n=${walk.next()}${WORK}${stepOf(request) ? '; state=finished' : FIX}\n{ ${odd}; } 2>/dev/null; echo state=$state`,
  );
}

const say = (text) => (walk) => walk.say(text);

function pushToBranch(files) {
  return (walk) => {
    const { git } = walk.world;
    const branch = walk.openPull?.branch;
    if (!branch) return;
    const n = walk.next();
    const written = { [`people/${n}.txt`]: `${n}`, ...files(n, (path) => git.read(branch, path)) };
    walk.pushes.push({ branch, commit: git.push(branch, written), path: `people/${n}.txt`, logo: written['logo.png'] });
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
    pull.wasProven = hub.statuses.some(({ sha }) => sha === walk.world.goal().work.head);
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
  review: [
    3,
    ({ world, openPull, events }) => {
      const comments = [{ path: 'src/cart.js', body: 'Please rename this.' }];
      if (openPull) events.push(world.hub.review(openPull.number, 'CHANGES_REQUESTED', { comments }));
    },
  ],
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
