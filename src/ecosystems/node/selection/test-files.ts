import type { Project } from '../../project.ts';

export const SCRIPT = /\.[cm]?[jt]sx?$/;
export const TEST_NAME = /(?:^|[/.])(?:test|spec)\.[cm]?[jt]sx?$/;

const DECLARES_TESTS = /^\s*(?:await )?(?:test|it|describe|suite|context)(?:\.\w+)*\s*[(`]/m;
const EXPORTS = /^(?:export\s+(?!\{\s*\})|module\.exports\b|exports\.)/m;

/** A runner loads helpers too if they lie among the tests. A file that exports something may be one. */
export async function plainTests(paths: readonly string[], project: Project): Promise<string[]> {
  const plain: string[] = [];
  for (const path of paths.filter((one) => SCRIPT.test(one))) {
    const source = await project.read(path);
    if ((TEST_NAME.test(path) || DECLARES_TESTS.test(source)) && !EXPORTS.test(source)) plain.push(path);
  }
  return plain;
}
