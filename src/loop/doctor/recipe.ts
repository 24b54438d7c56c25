import { addAbortListener } from 'node:events';
import { type Baseline, countTests, isPassing } from '../../goal/state/checks.ts';
import { EMPTY_RECIPE, FROM_SETTINGS, type Recipe } from '../../goal/state/recipe.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { BaselineAttempt } from '../../proof/checks/baseline.ts';
import { recipeFault } from '../../proof/checks/repairs.ts';
import { describeLeftToCi, recipeRows } from '../../recipe/describe.ts';
import { measureCommit } from '../check-runner.ts';
import { testFilesAmong } from '../recipe/observe.ts';
import type { Repairer } from '../recipe/repair.ts';
import { keptRecipe } from '../recipe/settle.ts';
import { type Base, readSources, type Sources } from '../recipe/sources.ts';
import type { Runtime } from '../run.ts';
import { reportBaseline } from './baseline.ts';
import type { Findings } from './findings.ts';
import { examineWorker, reportHosts } from './machine.ts';

const LONGEST_TIMER = 2 ** 31 - 1;
const CANCELLED = "Run it again. If a job ran out of time, raise the workflow's `timeout-minutes`.";
const SUGGESTION = '`/goal doctor fix`, or `goalkeeper doctor --fix` in a terminal, lets a model set the tests up.';

/** The runtime, cancelled after so many minutes too. */
export function withTimeLimit(runtime: Runtime, minutes: number, advice: string): Runtime {
  const limit = new AbortController();
  const ms = Math.min(runtime.clock.realTimeout(minutes * 60_000), LONGEST_TIMER);
  setTimeout(() => limit.abort(new Halt('max_minutes', 'Its time ran out', undefined, advice)), ms).unref();
  return { ...runtime, cancelled: AbortSignal.any([runtime.cancelled, limit.signal]) };
}

/** Finds the recipe and runs it on the base. With a `repairer`, it is worked out afresh. */
export async function examineRecipe(
  findings: Findings,
  runtime: Runtime,
  base: Base,
  repairer?: Repairer,
): Promise<void> {
  const { cancelled } = runtime;
  findings.step('Reading the workflows');
  const reportStop = (): void => {
    const limit = cancelled.reason instanceof Halt ? cancelled.reason : undefined;
    const text = `${limit?.message ?? 'It was cancelled'} at this step: ${findings.activity}.`;
    findings.say('failed', 'Checks', text, { fix: limit?.advice ?? CANCELLED });
  };
  if (cancelled.aborted) return reportStop();
  // A cancelled job has seconds left, and closing a checkout may take longer.
  using _stop = addAbortListener(cancelled, reportStop);
  await measureAndReport(findings, runtime, base, repairer).catch((error: unknown) => {
    if (!cancelled.aborted) throw error;
  });
}

async function measureAndReport(findings: Findings, runtime: Runtime, base: Base, repairer?: Repairer): Promise<void> {
  const { settings, cancelled } = runtime;
  const { allowList } = await runtime.workspace();
  const sources = await readSources(runtime, base.tip, base);
  const wasKept = !repairer && (await keptRecipe(runtime, sources)) !== undefined;
  const suggestsFix = !repairer && settings.setup === undefined;
  let attempts = 0;
  const options = {
    keeps: true,
    isAfresh: repairer !== undefined,
    repairer,
    onStep: (text: string) => findings.step(text),
    onRecipe: (recipe: Recipe) => {
      // Should none of them work, the first that was worked out is the one that is judged.
      if (++attempts <= (wasKept ? 2 : 1)) findings.recipe = recipe;
      findings.step('Running the recipe in a fresh checkout, which may take as long as CI does');
    },
  };
  const attempt = await measureCommit(runtime, { commit: base.tip, base }, options)
    .catch((error: unknown) => {
      const isOfSetup = error instanceof Halt && ['setup_failed', 'check_not_installed'].includes(error.reason);
      if (isOfSetup && findings.recipe) reportFallenSteps(findings, fallenSteps(findings.recipe, sources));
      if (isOfSetup && suggestsFix && !settings.checks) findings.say('held', 'Recipe', SUGGESTION);
      throw error;
    })
    .finally(() => allowList && reportHosts(findings, allowList));
  cancelled.throwIfAborted();

  const { recipe } = attempt.plan;
  findings.recipe = recipe;
  reportBaseline(findings, attempt, base.name);
  const fallen = fallenSteps(recipe, sources);
  const hasTests = ranTests(attempt);
  if (!hasTests) reportFallenSteps(findings, fallen);
  if (!hasTests && !attempt.baseline.setupFailure) reportNoTest(findings, runtime, attempt.baseline);
  if (wasKept && attempts === 1)
    findings.say(hasTests ? 'passed' : 'held', 'Recipe', 'it is the one that is kept for the repository.');
  else await reportKeeping(findings, runtime, sources, { recipe, hasTests });
  const lacksTests = hasTests ? fallen.some(({ kind }) => kind) : testFilesAmong(sources.project.files).length > 0;
  if (suggestsFix && ((lacksTests && !settings.checks) || recipeFault(attempt)))
    findings.say('held', 'Recipe', SUGGESTION);
  if (!attempt.baseline.setupFailure) await examineWorker(findings, runtime, attempt.checkRunner, base.tip);
}

/** Tests that all fail for want of a server or a package have not really run. */
function ranTests(attempt: BaselineAttempt): boolean {
  const isSound = recipeFault(attempt) === undefined;
  return attempt.baseline.checks.some((result) => countTests(result) > 0 && (isSound || result.tests?.passed));
}

/** What is left to CI for another reason than the workflows give by themselves. */
function fallenSteps({ leftToCi }: Recipe, { ci }: Sources): Recipe['leftToCi'] {
  const onPaper = [ci, ...ci.groups.flat().map(({ surroundings }) => surroundings)].flatMap((one) => one.leftToCi);
  return leftToCi.filter(({ why }) => !onPaper.some((entry) => entry.why === why));
}

function reportFallenSteps(findings: Findings, leftToCi: Recipe['leftToCi']): void {
  const output = describeLeftToCi({ ...EMPTY_RECIPE, leftToCi }).join('\n');
  if (output) findings.say('held', "CI's steps", 'these did not run here, which may be the cause.', { output });
}

function reportNoTest(findings: Findings, { settings }: Runtime, { checks }: Baseline): void {
  if (settings.checks?.length === 0)
    findings.say('held', 'Tests', '`checks` is `none`, so the verifier would judge alone.');
  else if (checks.some((result) => !result.kind && isPassing(result)))
    findings.say('held', 'Tests', 'your `checks` pass, but no test was seen to run.', {
      fix: 'Nothing, if they use a runner whose output Goalkeeper cannot read: it then goes by the exit code, or by a JUnit file that they write. Otherwise name the command that runs the tests.',
    });
  else
    findings.say('failed', 'Tests', 'no test ran, so nothing could be proven.', {
      fix: 'Remove the cause, or name the command that runs the tests under `checks` in `.github/goal.yml`.',
    });
}

async function reportKeeping(
  findings: Findings,
  runtime: Runtime,
  sources: Sources,
  { recipe, hasTests }: { recipe: Recipe; hasTests: boolean },
): Promise<void> {
  const { ci, settings } = runtime;
  const kept = await keptRecipe(runtime, sources);
  const own = recipeRows(recipe).filter(({ from }) => from !== FROM_SETTINGS);
  const keptRows = kept && recipeRows(kept);
  const say = (outcome: 'passed' | 'held', text: string): void => findings.say(outcome, 'Recipe', text);
  if (keptRows && own.every(({ text }) => keptRows.some((row) => row.text === text)))
    return say(
      hasTests ? 'passed' : 'held',
      'it was worked out just now, and is kept until the workflows or the manifests change.',
    );
  if (!hasTests && !settings.checks) return say('held', 'it is not kept, since no test ran under it.');
  const isStated = settings.setup !== undefined && settings.checks;
  const wasTried = (settings.sandbox && sources.ci.groups.flat().length > 0) || findings.spent;
  if (isStated || !wasTried)
    return say('passed', 'it follows from the settings and the files, so it need not be kept.');
  if (!sources.isCurrent)
    return say('held', `it is not kept, since only one that is worked out on \`${ci.defaultBranch}\` is.`);
  const refs = settings['state-refs'];
  findings.say(
    'held',
    'Recipe',
    `it is not kept: a part of the tests does not run, it holds a secret, or \`${refs}\` cannot be written.`,
    {
      fix: findings.spent ? undefined : `If tests are missing, ${SUGGESTION}`,
    },
  );
}
