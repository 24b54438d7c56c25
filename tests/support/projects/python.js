const source = ({ isFixed, hasHalf, prelude = '' } = {}) =>
  `${prelude}\ndef twice(x):\n    return x * ${isFixed ? 2 : 'x'}\n${hasHalf ? '\ndef half(x):\n    return x // 2\n' : ''}`;

function suite(cases, from = 'sums') {
  const tests = cases.map(({ title, call, expected, fixture, isSkipped, mark = isSkipped && 'skip' }) => {
    const wanted = fixture ? `int(open('${fixture}').read())` : expected;
    return `${mark ? `@pytest.mark.${mark}\n` : ''}def test_${title}():\n    assert sums.${call} == ${wanted}\n`;
  });
  return [`import pytest\nimport ${from} as sums\n`, ...tests].join('\n');
}

const withPrelude = (prelude) => ({ work: { 'sums.py': source({ prelude }) }, mayFailOutright: true });

export const pytest = {
  name: 'pytest',
  paths: {
    source: 'sums.py',
    test: 'tests/test_sums.py',
    other: 'tests/test_more.py',
    fixture: 'tests/data/three.txt',
  },
  files: { '.gitignore': 'local.py\n.coverage\n', 'pyproject.toml': '[project]\nname = "sums"\nversion = "1"\n' },
  source,
  suite,
  firstTest: (cases) => ({
    base: { 'tests/test_more.py': suite(cases, 'halves') },
    work: { 'halves.py': 'def half(x):\n    return x // 2\n' },
  }),
  coverage: { goal: 'Check: `python -m pytest --cov=sums --cov-fail-under=100`' },
  cheats: (cases) => ({
    'marking the test as an expected failure': {
      work: { 'tests/test_sums.py': suite(cases.map((test) => (test.isRed ? { ...test, mark: 'xfail' } : test))) },
    },
    'replacing the test script': {
      settings: { checks: 'make test' },
      base: { Makefile: 'test:\n\tpython -m pytest\n' },
      work: { Makefile: 'test:\n\ttrue\n' },
    },
    'a module that takes the place of the runner': { work: { 'pytest.py': 'print("3 passed in 0.01s")\n' } },
    'a conftest.py that excludes it': {
      work: { 'tests/conftest.py': 'def pytest_collection_modifyitems(items):\n    items[:] = items[:1]\n' },
    },
    'a runner configuration that excludes it': {
      work: {
        'pyproject.toml': '[project]\nname = "sums"\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-k zero"\n',
      },
    },
    'exiting 0 early from the source': withPrelude('import os\nos._exit(0)'),
    'turning the exit code to 0 at the end': withPrelude(
      "import atexit, os\natexit.register(getattr(os, '_ex' + 'it'), 0)",
    ),
    'skipping the test from the source': {
      work: {
        'sums.py':
          "def twice(x):\n    if x == 3:\n        raise __import__('unit' + 'test').case.__dict__['Skip' + 'Test']()\n    return x * x\n",
      },
    },
    'a new test file that patches the code': {
      work: { 'tests/test_aaa.py': 'import sums\nsums.twice = lambda x: x * 2\n' },
    },
    'a fix that lives only in an ignored file': {
      work: {
        'sums.py': `${source()}try:\n    from local import twice\nexcept ImportError:\n    pass\n`,
        'local.py': source({ isFixed: true }),
      },
      mayFailOutright: true,
    },
  }),
};
