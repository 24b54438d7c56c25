import { posix } from 'node:path';
import { isOtherCode } from '../../ecosystems/convention-rules.ts';
import type { CheckResult } from '../../goal/state/checks.ts';
import { type CheckLimits, tryCheck } from '../../proof/checks/run.ts';
import { isCode, isLockFile, isPlainlyTestFile, isRunnerConfiguration, isTestFile } from '../../proof/file-kinds.ts';
import { watchReads } from '../../proof/setup/inputs.ts';
import { decidesRecipe } from '../../recipe/conventions/index.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';

/** What a command was seen to do. */
export interface Observation {
  result: CheckResult;
  /** The repository's files that it read, other than manifests and configuration. */
  read: Set<string>;
  /** It wrote a file that is no cache. */
  hasWritten: boolean;
}

/** Runs a command as a check would run, and watches what it does to `files`, which are the commit's. */
export async function observe(
  checkout: SandboxedCheckout,
  files: readonly string[],
  command: string,
  limits: CheckLimits,
): Promise<Observation> {
  const reads = await watchReads(checkout, files.filter(isSource));
  const since = Date.now() / 1000;
  const { result } = await tryCheck(checkout, { command }, limits, hasShownEnough);
  const read = reads();
  // A toolchain that lies under /tmp is mounted inside the temp folder.
  const find = `find . "$TMPDIR" -xdev \\( -name .git -o -iname '*cache*' \\) -prune -o -type f -newerct @${since} -print -quit`;
  const { output } = await checkout.run(`${find} 2>/dev/null`, { ...limits, isOwn: true });
  return { result, read, hasWritten: output !== '' };
}

/** A second run may take minutes. It adds nothing to a suite that passes a test, or to an install that a host refused. */
function hasShownEnough({ tests }: CheckResult, suspect: CheckResult['without']): boolean {
  return tests ? tests.passed > 0 : suspect === 'proxy';
}

function isSource(path: string): boolean {
  return !(/(?:^|\/)\./.test(path) || decidesRecipe(path) || isLockFile(path) || isRunnerConfiguration(path));
}

/** The files that hold the project's tests, without their helpers where the names tell those apart. */
export function testFilesAmong(files: readonly string[]): string[] {
  const code = files.filter((path) => isCode(path) && isSource(path) && !isOtherCode(path));
  const named = code.filter(
    (path) =>
      isTestFile(posix.basename(path)) && /[a-z]\.\w+$/i.test(path) && !/^(?:run|setup)\b/.test(posix.basename(path)),
  );
  return named.length > 0 ? named : code.filter(isPlainlyTestFile);
}
