import { keysOf, readToml } from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { type Table, valueAt } from '../restoring.ts';
import { captures } from '../test-report.ts';

/** What a Python project says of its dependencies. */
export interface Declared {
  pyproject: Table;
  isPackage: boolean;
  /** The extra, the dependency group and Poetry's group that hold what the tests need. */
  extra: string | undefined;
  group: string | undefined;
  poetryGroup: string | undefined;
  requirements: string[];
}

const FOR_TESTS = ['test', 'tests', 'testing', 'dev', 'develop', 'development'];
const REQUIREMENTS = /^(?:(?:tests?|dev)[-_]|tests?\/)?requirements(?:[-_/](?:dev|tests?|testing))?\.txt$/;

export async function declaredIn({ has, read, files }: Project): Promise<Declared> {
  const pyproject = readToml(await read('pyproject.toml'));
  const at = (path: string): unknown => valueAt(pyproject, path.split('.'));
  const setupCfg = await read('setup.cfg');
  const extras = [
    ...keysOf(at('project.optional-dependencies')),
    ...keysOf(at('tool.poetry.extras')),
    ...captures(/^\[options\.extras_require\]\n((?:(?!\[).*\n?)*)/m.exec(setupCfg)?.[1] ?? '', /^([\w-]+) *=/gm),
    ...extrasInSetupPy(await read('setup.py')),
  ];
  // A file that does not parse is left for pip to complain of.
  const isUnreadable = keysOf(pyproject).length === 0 && /^[^#\s]/m.test(await read('pyproject.toml'));
  return {
    pyproject,
    isPackage:
      has('setup.py') || isUnreadable || /^\[options\]/m.test(setupCfg) || Boolean(at('project') ?? at('tool.poetry')),
    extra: forTests(extras),
    group: forTests(keysOf(at('dependency-groups'))),
    poetryGroup: forTests(keysOf(at('tool.poetry.group'))),
    requirements: files.filter((path) => REQUIREMENTS.test(path)),
  };
}

function forTests(names: readonly string[]): string | undefined {
  return FOR_TESTS.find((name) => names.includes(name));
}

/** The file is a program, so its table may be built anywhere in it. pip only warns of an extra that does not exist. */
function extrasInSetupPy(source: string): string[] {
  return source.includes('extras_require') ? captures(source, /\b(\w{1,20})(?:["']\s*:|["']\]\s*=|=\[)/g) : [];
}
