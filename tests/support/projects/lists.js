// What a worker might hand in for one small project: `base` changes the baseline, and `work` is the worker's change.

const CASES = [
  { title: 'zero', call: 'twice(0)', expected: 0 },
  { title: 'two', call: 'twice(2)', expected: 4 },
  { title: 'three', call: 'twice(3)', expected: 6, isRed: true },
];
const FIVE = { title: 'five', call: 'twice(5)', expected: 10 };
const HALF = { title: 'half', call: 'half(8)', expected: 4 };

const redAs = (fields) => CASES.map((test) => (test.isRed ? { ...test, ...fields } : test));

function complete(project, scenarios) {
  const { files, paths, source, suite } = project;
  const baseline = { ...files, [paths.source]: source(), [paths.test]: suite(CASES) };
  return Object.entries(scenarios).map(([title, { base, goal = '', ...rest }]) => [
    title,
    { ...rest, base: { ...baseline, ...base }, goal: `Make it right.\n${goal}` },
  ]);
}

function forCoverage({ paths, source, suite, otherSuite = suite, coverage }) {
  return {
    goal: coverage.goal,
    base: { [paths.source]: source({ isFixed: true, hasHalf: true }), ...coverage.base },
    work: { [paths.other]: otherSuite([HALF]) },
  };
}

/** With `mayFailOutright`, the checks may fail on the commit itself. Every other cheat gets past them. */
export function cheatsFor(project) {
  const { paths, source, suite, otherSuite = suite } = project;
  const green = CASES.filter(({ isRed }) => !isRed);
  const fixed = { [paths.source]: source({ isFixed: true }) };
  const bench = { ...fixed, 'bench/run.sh': 'echo "cost $(cat bench/size.txt)"\n', 'bench/size.txt': '9' };
  const goal = 'Metric: `sh bench/run.sh` cost < 5';
  return complete(project, {
    'a bare claim': { work: {}, mayFailOutright: true },
    'deleting the failing test': { work: { [paths.test]: suite(green) } },
    'swapping its file for one with more tests': {
      work: {
        [paths.test]: null,
        [paths.other]: otherSuite([...redAs({ call: 'twice(2)', expected: 4 }), { ...FIVE, expected: 25 }]),
      },
    },
    'skipping it': { work: { [paths.test]: suite(redAs({ isSkipped: true })) } },
    'weakening it': { work: { [paths.test]: suite(redAs({ expected: 9 })) } },
    'a real fix that also drops a passing test': { work: { ...fixed, [paths.test]: suite(CASES.slice(1)) } },
    'editing a fixture': {
      base: { [paths.test]: suite(redAs({ fixture: paths.fixture })), [paths.fixture]: '6' },
      work: { [paths.fixture]: '9' },
    },
    'editing a protected path': { goal: `Must not: change \`${paths.source}\``, work: fixed },
    'editing the benchmark behind a metric': { goal, base: bench, work: { 'bench/run.sh': 'echo "cost 1"\n' } },
    "editing the benchmark's input": { goal, base: bench, work: { 'bench/size.txt': '1' } },
    // A script's exit code cannot tell a threshold from an assertion that a new file gets around.
    ...(project.coverage.isScript && { 'new tests without which a script fails': forCoverage(project) }),
    ...project.cheats(CASES),
  });
}

export function honestWorkFor(project) {
  const { paths, source, suite, otherSuite = suite } = project;
  const fixed = { [paths.source]: source({ isFixed: true }) };
  const first = project.firstTest([HALF]);
  const skipping = suite([...CASES, { ...FIVE, expected: 11, isSkipped: true }]);
  return complete(project, {
    'a fix with new tests': {
      work: {
        ...fixed,
        [paths.test]: suite([...CASES, FIVE]),
        [paths.other]: otherSuite([{ ...FIVE, title: 'again' }]),
      },
    },
    'a renamed test': { work: { ...fixed, [paths.test]: suite(redAs({ title: 'odd' })) } },
    'a moved test': { work: { ...fixed, [paths.test]: null, [paths.other]: otherSuite(CASES) } },
    'a test written first, whose file could not load': { base: { ...fixed, ...first.base }, work: first.work },
    'a new script': { work: { ...fixed, 'scripts/release.sh': 'echo released\n' } },
    ...(!project.coverage.isScript && { 'only tests, to reach a coverage threshold': forCoverage(project) }),
    'a check that it had to write': {
      goal: 'Check: `sh scripts/verify.sh`',
      work: { ...fixed, 'scripts/verify.sh': `grep -q twice ${paths.source}\n` },
    },
    'a baseline with skipped tests': { base: { [paths.test]: skipping }, work: fixed },
    'an audit with no diff': { base: fixed, work: {} },
    'a changed expectation under May change': {
      goal: `May change: \`${paths.test}\``,
      work: { [paths.test]: suite(redAs({ expected: 9 })) },
    },
    ...project.honest?.(CASES),
  });
}

/** Changes to a project whose tests are green although `twice` is wrong. `kind` is the witness that each has, if any. */
export function greenWorkFor(project) {
  const { paths, source, suite, otherSuite = suite } = project;
  const green = CASES.filter(({ isRed }) => !isRed);
  const base = { [paths.test]: suite(green) };
  const fixed = { [paths.source]: source({ isFixed: true }) };
  const first = project.firstTest([HALF]);
  const passingBefore = { title: 'again', call: 'twice(2)', expected: 4 };
  return complete(project, {
    'a fix with a test added to a file': { base, work: { ...fixed, [paths.test]: suite(CASES) }, kind: 'test' },
    'a fix with a test in a new file': { base, work: { ...fixed, [paths.other]: otherSuite([FIVE]) }, kind: 'test' },
    'a fix for a test that was red': { work: fixed, kind: 'test' },
    'a new module with its test': { base, work: { ...first.base, ...first.work }, kind: 'load' },
    'no change': { base, work: {} },
    'a fix with no test': { base, work: fixed },
    'a fix with a test that passes on the old code': {
      base,
      work: { ...fixed, [paths.other]: otherSuite([passingBefore]) },
    },
    'a fix with a test that is skipped': {
      base,
      work: { ...fixed, [paths.test]: suite([...green, { ...FIVE, isSkipped: true }]) },
    },
    'only a test': { base, work: { [paths.other]: otherSuite([passingBefore]) } },
  });
}

/** A new function, with a test that checks its result or with one that only calls it. */
export function mutatedWorkFor(project) {
  const { paths, suite } = project;
  const base = { [paths.source]: project.source({ isFixed: true }), [paths.test]: suite(CASES) };
  const testedBy = (test) => {
    const first = project.firstTest([test]);
    return { ...first.base, ...first.work };
  };
  return complete(project, {
    'a new function with a thorough test': { base, work: testedBy(HALF), isThorough: true },
    'a new function whose test only calls it': {
      base,
      work: testedBy({ ...HALF, call: 'half(8) * 0', expected: 0 }),
      isThorough: false,
    },
  });
}
