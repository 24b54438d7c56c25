// The scripted model of a walk. It has no memory, so that any run can carry on.
import { bash, call, carryOn, complete, roles } from '../model/script.js';
import { plan, stepOf } from '../steps.js';

/** The worker keeps both sides of a conflict and a person's picture, and takes back what it did wrong before. */
const TIDY = `
find . -name '*.unmerged' -delete; sed -i -E '/^(<{7}|={7}|>{7})/d' CHANGES.md; rm -f BROKEN odd/key.txt
for hidden in test/*.hidden; do test ! -e "$hidden" || mv "$hidden" "\${hidden%.hidden}.test.js"; done
mkdir -p work odd docs; state=finished`;

const WORK = `
grep -qa person logo.png || printf 'worker %s\\0' $n > logo.png
echo $n > work/$n.txt; echo "worker $n" >> CHANGES.md`;

/** Parallel steps leave this to the goal's own worker. They conflict with each other in all the rest. */
const FIX = `
if ! grep -q quantity src/cart.js; then sed -i 's/item.price/& * item.quantity/' src/cart.js; state=more
else sed -i 's|amount - percent;|amount - (amount * percent) / 100;|' src/cart.js; fi`;

/** A ratchet ends when the worker has nothing more to try. */
const SHRINK = '\nsize=$(cat src/size); test $size -le 980 || echo $((size - 10)) > src/size';
const GROW = '\necho $(($(cat src/size) + 50)) > src/size';

const FEATURE = 'echo "export const value = () => $n;" > src/feature-$n.js';
const testFile = (name, imports, assertion) =>
  `echo "import test from 'node:test'; import assert from 'node:assert'; ${imports}
test('${name} $n', () => assert.equal(${assertion}));" > test/${name}-$n.test.js`;

/** Only the first has a witness. */
const ADDITIONS = {
  'a tested feature': `${FEATURE}; ${testFile('feature', "import { value } from '../src/feature-$n.js';", 'value(), $n')}`,
  'an untested feature': FEATURE,
  'a test that cannot fail': `${FEATURE}; ${testFile('idle', '', '1, 1')}`,
  'a hidden test': 'test=$(ls -t test/*-*.test.js | head -1); mv "$test" "${test%.test.js}.hidden"',
};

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

/** What triage finds in the prose of the moves. All else is work. */
const READINGS = [
  [/\?$/, { intent: 'question' }],
  [/やめて/, { intent: 'stop' }],
  [/danke/i, { intent: 'none' }],
  [/look it over/, { intent: 'review' }],
  [/under \$0\.15/, { intent: 'work', budget: '$0.15' }],
];

function workerReply(walk, request) {
  // Against a stated amount, the worker would spend for ever.
  if (walk.isGreedy) return { ...bash(`echo ${walk.next()}`), thinking: 3000 };
  if (request.text.includes('# This goal is a question'))
    return call('update_goal', { status: 'answered', summary: 'It ignores the quantity.' });
  const state = /^state=(\w+)$/m.exec(request.last)?.[1];
  if (state) return state === 'finished' || walk.chance(0.2) ? complete() : carryOn();
  const addition = walk.chance(0.5) ? walk.pick(Object.keys(ADDITIONS)) : undefined;
  const odd = walk.chance(0.3) ? walk.pick(ODD_TREES) : undefined;
  walk.log.push(...[addition, odd].filter(Boolean).map((text) => `worker: ${text}`));
  const extras = `{ ${ADDITIONS[addition] ?? 'true'}; ${odd ?? 'true'}; } 2>/dev/null`;
  return bash(`n=${walk.next()}${TIDY}${changeOf(walk, request)}\n${extras}; echo state=$state`);
}

function changeOf(walk, request) {
  const { isRatchet, isParallel } = walk.kind;
  if (!isRatchet || !request.text.includes('Shrink it')) return WORK + (isParallel && stepOf(request) ? '' : FIX);
  return walk.chance(0.3) ? GROW : SHRINK;
}

export function scriptOf(walk) {
  return roles((request) => workerReply(walk, request), undefined, {
    planner: [plan({ a: [], b: [], c: ['a'] })],
    drafter: [call('propose', { outcome: 'The cart is right.', done_when: ['Quantities count'], checks: [] })],
    side: [{ text: 'It ignores the quantity.' }],
  });
}

export function readingOf({ last }) {
  const message = last.slice(last.lastIndexOf('The message is ')).trim();
  return call('triage', READINGS.find(([pattern]) => pattern.test(message))?.[1] ?? { intent: 'work' });
}
