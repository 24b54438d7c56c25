// The shop of green.js, written for `sh`. Its suite prints TAP and starts no Node, so a run of it costs next to nothing.
import { write } from './model/script.js';
import { OFFLINE } from './offline.js';

export const SUITE = 'sh run-tests.sh';

const RUNNER = `passed=0 failed=0
for file in test/*.sh; do
  read -r _ title < "$file"
  if output=$(sh "$file" 2>&1); then
    passed=$((passed + 1))
    echo "ok $((passed + failed)) - $title"
  else
    failed=$((failed + 1))
    echo "not ok $((passed + failed)) - $title"
    echo "$output"
  fi
done
printf '# tests %s\\n# pass %s\\n# fail %s\\n' $((passed + failed)) $passed $failed
[ $failed = 0 ]
`;

/** A test file with one test, which passes if `body` succeeds. */
export const testOf = (title, body) => `# ${title}\n. src/cart.sh\n${body}\n`;

/** A source file in which `total PRICE QUANTITY` prints this expression. */
export const cartWith = (expression) => `total() { echo $((${expression})); }\n`;

/** The tests pass, although the total ignores quantities. The conventions find `make test`. */
export const shop = {
  ...OFFLINE,
  Makefile: `test:\n\t@${SUITE}\n.PHONY: test\n`,
  'run-tests.sh': RUNNER,
  'src/cart.sh': cartWith('$1'),
  'test/empty.sh': testOf('an empty cart costs nothing', '[ "$(total 0 0)" = 0 ]'),
  'test/price.sh': testOf('adds every price', '[ "$(total 350 1)" = 350 ]'),
};

export const fixedCart = cartWith('$1 * $2');
const quantityTest = testOf('counts quantities', '[ "$(total 250 3)" = 750 ]');

export const FIXED = { 'src/cart.sh': fixedCart };
export const TESTED = { ...FIXED, 'test/quantity.sh': quantityTest };
export const BROKEN = { 'src/cart.sh': cartWith('0') };

export const reproduce = write('test/quantity.sh', quantityTest);
export const fix = write('src/cart.sh', fixedCart);
