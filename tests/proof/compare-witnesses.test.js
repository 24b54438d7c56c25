import { countsOf, report } from '../../src/ecosystems/test-report.ts';
import { turnedGreen } from '../../src/proof/checks/compare-tests.ts';
import { needsSecondRun, witnessesIn } from '../../src/proof/gates/witness/compare.ts';

function result(passing, failing = []) {
  const cases = [
    ...passing.map((name) => ({ name, status: 'passed' })),
    ...failing.map((name) => ({ name, status: 'failed' })),
  ];
  const outcome = failing.length > 0 ? 'failed' : 'passed';
  return {
    command: 'npm test',
    outcome,
    exitCode: Math.sign(failing.length),
    tests: report({ ...countsOf(cases), cases }),
  };
}

const at = (run) => `expires at ${1_790_000_000_000 + run}`;

test.each([
  ['is new', result(['adds']), false],
  ['failed at the baseline', result(['adds'], [at(1)]), false],
  ['passed at the baseline', result(['adds', at(1)]), true],
])('a test with the time in its name that %s is a witness', (_, baseline, isDoubted) => {
  const sides = { baseline, old: result(['adds'], [at(2)]), now: result(['adds', at(3)]) };
  const witness = { kind: 'test', name: at(3) };
  expect(witnessesIn(sides)).toEqual([witness]);
  expect(witnessesIn({ ...sides, old: result(['adds'], [at(4)]) })).toEqual([witness]);
  expect(needsSecondRun(witness, sides)).toBe(isDoubted);
});

test('of tests whose names differ only in a fixed time, the one that failed is the witness', () => {
  const [noon, one] = ['reads 12:00:00', 'reads 13:00:00'];
  const old = result([noon], [one]);
  expect(witnessesIn({ baseline: old, old, now: result([noon, one]) })).toEqual([{ kind: 'test', name: one }]);
});

test('a failing test that is gone is no witness', () => {
  const old = result(['adds'], [at(1)]);
  expect(witnessesIn({ baseline: old, old, now: result(['adds', 'other']) })).toEqual([]);
});

test('each of 5,000 tests that turn green is looked at only a few times', () => {
  const names = Array.from({ length: 5000 }, (_, index) => `case ${index}`);
  const sides = { baseline: result([], names), old: result([], names), now: result(names) };
  let looks = 0;
  for (const { tests } of Object.values(sides)) {
    tests.cases = new Proxy(tests.cases, {
      get(cases, key) {
        if (++looks > 50 * names.length) throw new Error('The comparison is not linear.');
        return cases[key];
      },
    });
  }
  const witnesses = witnessesIn(sides);
  expect(witnesses).toHaveLength(5000);
  expect(witnesses.filter((witness) => needsSecondRun(witness, sides))).toEqual([]);
  expect(turnedGreen(sides.baseline, sides.now)).toHaveLength(5000);
});

describe('where the runner names only its failures', () => {
  const counted = (passed, skipped, failing = []) => ({
    command: 'pytest',
    outcome: failing.length > 0 ? 'failed' : 'passed',
    exitCode: Math.sign(failing.length),
    tests: {
      ...{ passed, skipped, failed: failing.length, unloaded: [], opaque: [] },
      cases: failing.map((name) => ({ name, status: 'failed' })),
    },
  });
  const sides = { baseline: counted(5, 1), old: counted(5, 1, ['new']) };

  test.each([
    ['passes', counted(6, 1), [{ kind: 'test', name: 'new' }]],
    ['is skipped', counted(5, 2), []],
    ['is no longer collected', counted(5, 1), []],
    ['passes only on a second try', { ...counted(6, 1), flaky: true }, []],
  ])('a test that failed on the old code and %s gives %j', (_, now, expected) => {
    expect(witnessesIn({ ...sides, now })).toEqual(expected);
  });
});
