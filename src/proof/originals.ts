import {
  type Check,
  type CheckResult,
  describeResult,
  type GateResult,
  isPassing,
  resultFor,
} from '../goal/evidence.ts';
import { count, listSome } from '../goal/excerpt.ts';
import { lacking, namesWith } from './compare-tests.ts';
import { type Case, holds, labels } from './gates/case.ts';
import { machineryGate } from './gates/machinery.ts';
import { testsGate } from './gates/tests.ts';
import { isManifest } from './manifests.ts';
import { type PutBack, planPutBack } from './put-back.ts';
import { onlyAnalyses, ScriptGraph } from './script-graph.ts';
import { type Trial, tryTree } from './trial.ts';

const NOTHING_TO_RUN =
  /Missing script|Command "\S+" not found|No rule to make target|no test specified|can't open file|No such file or directory|Could not find '|file or directory not found|Cannot find module '[^']+'(?![\s\S]*Require stack)/;

/** Runs gates 4 and 5: the worker's code, judged by the baseline's machinery and tests. */
export async function judgeByOriginals(subject: Case, own: Trial): Promise<{ gates: GateResult[]; putBack: PutBack }> {
  const { lab, plan, baseline, commit } = subject;
  const { repository } = lab;
  const files = await repository.files(baseline.commit);
  const graph = new ScriptGraph(repository, baseline.commit, files);
  const original = own.checks.filter((check) => !isWorkersOwn(resultFor(baseline.checks, check), files));
  const reaches = await Promise.all(
    original.map(async (check) => ({ check, reach: await graph.reach(check.command) })),
  );
  const scripts = new Set(
    [await graph.reach(lab.setup), ...reaches.map(({ reach }) => reach)].flatMap((reach) => [...reach.files]),
  );
  const commands = plan.checks.map(({ command }) => command);
  const putBack = await planPutBack(repository, {
    baseline: baseline.commit,
    commit,
    scripts,
    commands,
    mayChange: plan.mayChange,
  });

  const attempt = async (base: string, edits: PutBack['tests'], checks: readonly Check[]): Promise<Trial> =>
    tryTree(lab, await repository.edit(base, edits), base, checks, baseline.checks);
  const testing = reaches.filter(({ reach }) => !onlyAnalyses(reach));
  const [hasMachinery, hasTests] = [putBack.machinery.length > 0, putBack.tests.length > 0];
  const oldMachinery = hasMachinery && original.length > 0 ? await attempt(commit, putBack.machinery, original) : own;
  const needed = holds(oldMachinery) ? testing.map(({ check }) => check) : original;
  const restored =
    hasTests && needed.length > 0
      ? await attempt(commit, [...putBack.machinery, ...putBack.tests], needed)
      : oldMachinery;

  // Granted tests are no longer the baseline's, so what must pass is what runs on the baseline's code with them.
  const granted = putBack.granted.map(({ path, rawPath, after }) => ({ path, rawPath, entry: after, isNew: false }));
  const regraded =
    granted.length > 0 && testing.length > 0
      ? await attempt(
          baseline.commit,
          granted,
          testing.map(({ check }) => check),
        )
      : undefined;
  const before = regraded && !regraded.setupFailure ? regraded.checks : baseline.checks;

  const machinery = machineryGate(putBack.machinery, oldMachinery, restored);
  const tests = await testsGate(subject, putBack, { checks: testing, before, restored, own });
  const written = own.checks.filter((check) => !original.includes(check));
  return {
    gates: [machinery, written.length > 0 ? withOwnChecks(tests, written, putBack, testing.length) : tests],
    putBack,
  };
}

/** The check had nothing to run at the baseline: its script is part of the goal. */
function isWorkersOwn(before: CheckResult | undefined, files: readonly string[]): boolean {
  if (!before || isPassing(before) || before.tests?.passed || before.tests?.failed || /[&;|\n]/.test(before.command))
    return false;
  const words = before.command
    .split(/\s+/)
    .slice(1)
    .map((word) => word.replace(/^\.\/|\/$/g, ''))
    .filter((word) => /[./]/.test(word));
  const namesOldFile = [before.command.split(' ')[0]?.replace(/^\.\//, ''), ...words].some((word) =>
    files.some((path) => `${path}/`.startsWith(`${word}/`)),
  );
  const missing = NOTHING_TO_RUN.exec(before.excerpt)?.[0];
  if (namesOldFile || missing === undefined) return false;
  // Behind `npm test`, a missing file is a failure like any other; only a missing script or target is not.
  return /script|Command|rule|specified/.test(missing) || words.length > 0 || before.command.startsWith('./');
}

function withOwnChecks(
  gate: GateResult,
  written: readonly Check[],
  { tests }: PutBack,
  comparable: number,
): GateResult {
  const edited = tests.filter(({ isNew }) => !isNew).map(({ path }) => path);
  const note = `${labels(written)} had nothing to run at the baseline, so it is the worker's own work.`;
  if (comparable > 0 || edited.length === 0) return { ...gate, note: `${gate.note} ${note}` };
  return {
    gate: 'tests',
    outcome: 'held',
    note: `${note} It cannot vouch for the changes to ${listSome(edited)}.`,
    paths: edited,
  };
}

/** A new test that also passes on the old code shows nothing about the change. The verifier is told which it is. */
export async function tryNewTests(
  { lab, baseline, commit }: Case,
  putBack: PutBack,
  own: readonly CheckResult[],
): Promise<string | undefined> {
  const checks = own.filter(({ tests }) => tests);
  const code = putBack.source.filter(
    ({ path }) => !isManifest(path) && !/(?:\.lock|-lock\.\w+|go\.(?:mod|sum))$/.test(path),
  );
  if (putBack.tests.length + putBack.granted.length === 0 || checks.length === 0) return undefined;
  if (code.length === 0) return 'Only tests changed, so they run on the same code as the baseline.';
  if (code.some(({ path }) => putBack.tests.some((test) => test.path === path)))
    return 'The new tests share a file with the code, so they were not tried on the old code.';

  const trial = await tryTree(lab, await lab.repository.undo(commit, code), commit, checks, []);
  if (trial.setupFailure) return 'The new tests could not be tried on the old code: `setup` fails there.';
  const newly = (pick: (result?: CheckResult) => string[]): string[] =>
    trial.checks.flatMap((result) => lacking(pick(result), pick(resultFor(baseline.checks, result))));
  const failing = newly((result) => namesWith(result?.tests, 'failed'));
  const unloaded = newly((result) => result?.tests?.unloaded ?? []);
  const findings = [
    failing.length > 0 &&
      `${count(failing.length, 'new or changed test')} ${failing.length === 1 ? 'fails' : 'fail'} on the old code: ${listSome(failing)}.`,
    unloaded.length > 0 && `${listSome(unloaded)} cannot load on the old code.`,
  ].filter(Boolean);
  return (
    findings.join(' ') ||
    `No new or changed test is seen to fail on the old code (${trial.checks.map(describeResult).join('; ')}).`
  );
}
