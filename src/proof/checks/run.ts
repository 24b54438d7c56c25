import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { readJunit } from '../../ecosystems/junit.ts';
import { thrownIdsIn } from '../../ecosystems/mutants/blocks.ts';
import { THROWN } from '../../ecosystems/mutants/throwing.ts';
import { namesItsTests, readTests } from '../../ecosystems/read-tests.ts';
import { collect, matcher } from '../../ecosystems/rules.ts';
import type { TestReport } from '../../ecosystems/test-report.ts';
import type { Check } from '../../goal/contract/check.ts';
import { type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { quote } from '../../lib/text/shell.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { Exit } from '../../sandbox/processes/process-group.ts';
import { describeDeadService, lastErrorOf } from '../../sandbox/processes/service.ts';
import { SKIP_GENERATED } from '../../sandbox/tree/find.ts';
import { meets, readMetric } from './metric.ts';
import { withTestNames } from './name-tests.ts';

const MISSING_PROGRAM = collect(({ output }) => output?.missingProgram);
const MISSING_DEPENDENCY = collect(({ output }) => output?.missingDependency);
const prefersJunit = matcher(({ output }) => output?.prefersJunit);

const NO_PROXY = { no_proxy: '*', NO_PROXY: '*', npm_config_no_proxy: '*' };

export interface CheckLimits {
  seconds: number;
  signal: AbortSignal;
  /** The code is the trusted commit's. */
  isTrusted?: boolean;
  /** Is told of each command of `setup` and each check as it starts. */
  onCommand?: (command: string) => void;
  /** The command may be an install, so it has the network even where that is off. */
  network?: boolean;
  /** How long the command may wait without working. */
  idleSeconds?: number;
}

/** Runs each check. One that passed at the baseline gets a second try. */
export async function runChecks(
  checkout: SandboxedCheckout,
  checks: readonly Check[],
  baseline: readonly CheckResult[],
  limits: CheckLimits,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of checks) {
    const { result } = await runCheck(checkout, check, limits);
    const mayBeFlaky = !isPassing(result) && resultFor(baseline, check)?.outcome === 'passed';
    const retry = mayBeFlaky ? (await runCheck(checkout, check, limits)).result : result;
    results.push(mayBeFlaky && isPassing(retry) ? { ...retry, flaky: true } : result);
  }
  return results;
}

/**
 * Runs a check for the first time. A test may read its runner's arguments, or mock a host that the proxy then stands
 * in for. A check that fails is therefore tried without what may have got in its way, and stays so if that helps.
 * `replaced` is then the run that did worse.
 */
export async function tryCheck(
  checkout: SandboxedCheckout,
  check: Check,
  limits: CheckLimits,
  isEnough: (result: CheckResult, suspect: Check['without']) => boolean = () => false,
): Promise<{ result: CheckResult; replaced?: CheckResult }> {
  const { result, suspect } = await runCheck(checkout, check, limits);
  if (!suspect || isEnough(result, suspect)) return { result };
  const { result: plain } = await runCheck(checkout, { ...check, without: suspect }, limits);
  // A red test that is skipped when there is no network has not been helped.
  const helps = plain.tests ? plain.tests.passed > (result.tests?.passed ?? 0) : isPassing(plain);
  return helps ? { result: plain, replaced: result } : { result };
}

/** `suspect` is what Goalkeeper added that may be why the check failed. */
async function runCheck(
  checkout: SandboxedCheckout,
  { command, metric, kind, advisory, without }: Check,
  limits: CheckLimits,
): Promise<{ result: CheckResult; suspect?: Check['without'] }> {
  limits.onCommand?.(command);
  const startedAt = Date.now() / 1000;
  const read = (path: string): Promise<string> => checkout.readFile(path).then(String, () => '');
  const verbose = without === 'test_names' ? command : await withTestNames(command, read);
  const { output, exitCode, stoppedBy, seconds, deadServices, metProxy } = await checkout.run(verbose, {
    ...limits,
    strict: true,
    env: without === 'proxy' ? NO_PROXY : undefined,
  });
  const value = metric && readMetric(output, metric);
  const passed = exitCode === 0 && (!metric || meets(value, metric));
  const outcome = passed ? 'passed' : failureOutcome({ exitCode, stoppedBy });
  const printed = readTests(output);
  const tests =
    printed && namesItsTests(printed) && !prefersJunit(output)
      ? printed
      : await withJunit(checkout, startedAt, printed, limits);
  const excerpt = [...(passed ? [] : [excerptOf(output)]), ...deadServices.map(describeDeadService)].join('\n');
  const result: CheckResult = {
    command,
    metric,
    kind,
    without,
    advisory: passed ? undefined : advisory,
    outcome,
    exitCode,
    seconds,
    excerpt,
    serviceError: passed ? undefined : deadServices.map(lastErrorOf)[0],
    hasThrown: output.includes(THROWN) || undefined,
    thrownAt: thrownIdsIn(output),
    metProxy: metProxy || undefined,
    value,
    tests,
  };
  if (outcome !== 'failed' || without) return { result };
  const endedEarly = verbose !== command && !tests?.failed && !tests?.unloaded.length;
  return { result, suspect: endedEarly ? 'test_names' : metProxy ? 'proxy' : undefined };
}

function failureOutcome({ exitCode, stoppedBy }: Exit): CheckResult['outcome'] {
  if (stoppedBy === 'time') return 'timed_out';
  return exitCode === 126 || exitCode === 127 ? 'not_run' : 'failed';
}

/** JUnit files that the check itself wrote, where they say more than its output did. */
async function withJunit(
  checkout: SandboxedCheckout,
  since: number,
  printed: TestReport | undefined,
  limits: CheckLimits,
): Promise<TestReport | undefined> {
  const named = '( -name TEST-*.xml -o -iname *junit*.xml -o -name report.xml -o -name *results.xml )';
  const search = [...SKIP_GENERATED, ...`-name .git -prune -o -type f ${named} -newermt @${since}`.split(' ')];
  const find = `find . ${search.map((word) => quote(word)).join(' ')} -exec cat {} + 2>/dev/null`;
  const written = readJunit((await checkout.run(find, { ...limits, onlyIfFound: search })).output);
  const size = (tests?: TestReport): number => (tests ? tests.passed + tests.failed : 0);
  return written && size(written) >= size(printed) && !printed?.unloaded.length ? written : printed;
}

/** The program whose absence kept a check from running. A missing script of the repository may be the goal itself. */
export function missingProgram({ outcome, excerpt }: Pick<CheckResult, 'outcome' | 'excerpt'>): string | undefined {
  const notFound =
    outcome === 'not_run'
      ? /(?:^|\s)([^\s/:]+): (?:command )?not found|env: .?([\w.-]+).?: No such file/.exec(excerpt)
      : undefined;
  return notFound?.slice(1).find(Boolean) ?? MISSING_PROGRAM.map((pattern) => pattern.exec(excerpt)?.[1]).find(Boolean);
}

/** The package whose absence an output shows, and a command that would install it. */
export function missingDependency(output: string): { name: string; install: string } | undefined {
  return MISSING_DEPENDENCY.flatMap(({ pattern, installer }) => {
    const name = pattern.exec(output)?.[1];
    return name ? [{ name, install: `${installer} ${name}` }] : [];
  })[0];
}
