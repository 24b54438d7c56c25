import type { Recipe } from '../../goal/state/recipe.ts';
import { clipMiddle, count, listSome } from '../../lib/text/clip.ts';
import type { TriedRecipe } from '../../proof/checks/baseline.ts';
import type { CheckRunner } from '../../proof/checks/check-runner.ts';
import { joinLines, renderCommand } from '../../recipe/ci/commands.ts';
import { END_TO_END } from '../../recipe/ci/index.ts';
import type { CiCommand, CiJob } from '../../recipe/ci/read-job.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import { joinRecipes, plainInstall } from '../../recipe/join.ts';
import { TOOLCHAINS } from '../../sandbox/toolchains/catalog.ts';
import { testFilesAmong } from './observe.ts';
import { type RecipeRuntime, type Sources, surroundingsOf, untriedRecipe } from './sources.ts';
import { asTriedRecipe, recipeOf, suitesOf, type TakenJob, takeJob } from './take-job.ts';
import { type JobTrial, saysInstall, type TriedCommand, tryJob } from './try-job.ts';

/** Once the tests are found, the other jobs together get this long, or three times as long as the main suite. */
const OTHER_JOBS_SECONDS = 300;

const SAME_FAILURE = 'Its further tasks have a step that failed in an earlier one, where no test ran after it.';

/** Where the entry that names the test files which no check reads is said to come from. */
export const UNREAD_FROM = 'the test files';

export interface CiTrial {
  checkRunner: CheckRunner;
  commit: string;
  onStep: (text: string) => void;
  lend?: JobTrial['lend'];
}

export interface TriedCi {
  recipe: Recipe;
  /** Smaller recipes, for when the jobs turn out to disturb each other in one checkout. */
  fallbacks: Recipe[];
  /** How many tests passed in each suite. */
  passed: number[];
  /** The commands that failed, with their output. */
  failures: string;
  /** Tests ran, but most of the repository's did not. */
  lacksMainSuite: boolean;
  /** The first job's run, which is the baseline if the recipe turns out to be just that job. */
  firstRun?: TriedRecipe;
}

/** Tries CI's jobs, each by itself, and joins what worked. The conventions supply the tests if no job ran any. */
export async function tryCi(runtime: RecipeRuntime, sources: Sources, trial: CiTrial): Promise<TriedCi> {
  const { allowList } = trial.checkRunner.workspace;
  // A step that is not taken must leave no host behind, whether reached or refused.
  const learnt = [...(allowList?.learnt ?? [])];
  using refusals = allowList?.watchRefusals();
  await trial.checkRunner.workspace.allowSourcesOf(trial.checkRunner.trusted.commit);
  const { taken, untried, failures, firstRun } = await tryJobs(runtime, sources, trial);
  refusals?.hosts.clear();
  allowList?.used.clear();
  allowList?.learnt.clear();
  for (const host of learnt) allowList?.learnt.add(host);

  const suites = suitesOf(taken);
  const main = taken.find((job) => suitesOf([job]).length > 0);
  const { unread, lacksMainSuite } = testsRead(sources, taken);
  if (main && unread.length > 0 && failures.length > 0) untried.unshift(unreadTests(unread));
  const usual = await untriedRecipe(runtime, sources);
  const { env } = main?.surroundings ?? usual;
  const shared = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const join = (jobs: readonly TakenJob[], ...more: Partial<Recipe>[]): Recipe => {
    const recipe = joinRecipes({ env }, ...jobs.map((job) => recipeOf(job, shared)), ...more, sources.ci, {
      leftToCi: untried,
    });
    const isTaken = ({ step }: { step: string }): boolean => recipe.checks.some(({ command }) => command === step);
    return { ...recipe, leftToCi: recipe.leftToCi.filter((entry) => !isTaken(entry)) };
  };
  const others = taken.filter((job) => job !== main);
  const apart = others.flatMap(({ job: { from }, commands, leftToCi }) =>
    commands.length > 0
      ? [{ step: 'The whole job', why: 'It does not run beside the tests in one checkout.', from }]
      : leftToCi,
  );
  const hasOthers = others.some(({ commands }) => commands.length > 0);
  return {
    recipe: main
      ? join([main, ...others])
      : join(
          [],
          { ...usual, checks: [] },
          ...others.map((job) => withoutChecksOf(usual, recipeOf(job, shared))),
          usual,
        ),
    fallbacks: hasOthers ? [main ? join([main], { leftToCi: apart }) : join([], usual, { leftToCi: apart })] : [],
    passed: suites.map(({ result }) => result?.tests?.passed ?? 0),
    failures: failures.join('\n\n'),
    lacksMainSuite,
    firstRun,
  };
}

function testsRead({ project }: Sources, taken: readonly TakenJob[]): { unread: string[]; lacksMainSuite: boolean } {
  const testFiles = testFilesAmong(project.files);
  const judging = taken.flatMap(({ commands }) =>
    commands.filter((one) => one.role === 'test' || readsForTests(one, commands)),
  );
  const unread = testFiles.filter((path) => !judging.some(({ read }) => read?.has(path)));
  const isOrdinary = (path: string): boolean => !END_TO_END.test(path);
  return { unread, lacksMainSuite: unread.filter(isOrdinary).length > testFiles.filter(isOrdinary).length / 2 };
}

/** A command in which no test was seen is still the suite where the conventions say so. */
function withoutChecksOf(usual: Recipe, part: Partial<Recipe>): Partial<Recipe> {
  const isOwn = ({ command }: { command: string }): boolean => !usual.checks.some((one) => one.command === command);
  return { ...part, checks: part.checks?.filter(isOwn) ?? [] };
}

/** A suite that runs only built files reads no test file itself. Its build does. */
function readsForTests({ role }: TriedCommand, ofJob: readonly TriedCommand[]): boolean {
  return role === 'build' && ofJob.some((one) => one.role === 'test' && one.read?.size === 0);
}

function unreadTests(paths: readonly string[]): Recipe['leftToCi'][number] {
  const why = `No check that runs here reads ${listSome(paths, 3)}.`;
  return { step: count(paths.length, 'test file'), why, from: UNREAD_FROM, kind: 'test' };
}

async function tryJobs(
  runtime: RecipeRuntime,
  sources: Sources,
  { checkRunner, commit, onStep, lend }: CiTrial,
): Promise<{ taken: TakenJob[]; untried: Recipe['leftToCi']; failures: string[]; firstRun?: TriedRecipe }> {
  const taken: TakenJob[] = [];
  const untried: Recipe['leftToCi'] = [];
  const failures: string[] = [];
  const seen = new Set<string>();
  const known = new Set<string>();
  const blocking = new Set<string>();
  const limits = { ...checkRunner.limits, isTrusted: commit === checkRunner.trusted.commit };
  const installs = sources.conventions.setup.map(({ command }) => plainInstall(command));
  let secondsLeft = Infinity;
  let hasMainSuite = false;
  let firstRun: TriedRecipe | undefined;
  for (const [rank, jobs] of sources.ci.groups.entries()) {
    const mayRelease = rank > 0 && Boolean(sources.ci.groups[0]?.length);
    const queue = suitesOf(taken).length > 0 ? [] : jobs.filter((job) => !(mayRelease && usesSecret(job)));
    for (let job = queue.shift(); job; job = queue.shift()) {
      const hasSuite = suitesOf(taken).length > 0;
      const { paths } = job;
      const keyOf = (command: CiCommand): string => JSON.stringify([renderCommand(command, {}), paths]);
      if (hasSuite && job.commands.every((command) => seen.has(keyOf(command)))) continue;
      const isBlocked = job.commands.some((command) => blocking.has(job.from + keyOf(command)));
      if (isBlocked || secondsLeft <= 0) {
        const why = isBlocked ? SAME_FAILURE : 'The earlier jobs used up the time for trying.';
        untried.push({ step: 'The whole job', why, from: job.from });
        continue;
      }
      const seconds = Math.min(limits.seconds, hasMainSuite ? Math.max(secondsLeft, OTHER_JOBS_SECONDS / 2) : Infinity);
      const recipe = await startOf(runtime, sources, job, taken);
      const tried = await tryJob(job, {
        checkRunner: { ...checkRunner, recipe, limits: { ...limits, seconds } },
        commit,
        hasSuite,
        isKnown: (command) => known.has(keyOf(command)),
        isUsualInstall: ({ lines }) => installs.includes(plainInstall(joinLines(lines))),
        canProvide: (program) => !runtime.settings.tools && TOOLCHAINS.has(program),
        onStep,
        lend,
      });
      firstRun ??= asTriedRecipe(tried, job.from);
      const kept = takeJob(job, tried, taken);
      // A job that only stands in for a pull request's may be a release or a bot, unless tests run in it or before it.
      if (rank === 0 || hasSuite || suitesOf([kept]).length > 0) taken.push(kept);
      const failed = tried.commands.filter(({ role }) => role === 'failed');
      // Every shard of a matrix would install again, and then meet the same failure.
      if (failed[0] && failed.length > 1 && suitesOf([tried]).length === 0) blocking.add(job.from + keyOf(failed[0]));
      for (const command of job.commands) seen.add(keyOf(command));
      for (const command of kept.commands)
        if (command.role === 'test' || command.role === 'lint') known.add(keyOf(command));
      for (const { lines, output = '' } of failed)
        failures.push(`${job.from}\n$ ${joinLines(lines)}\n${clipMiddle(output, 2000)}`);
      secondsLeft -= tried.commands.reduce((sum, { result }) => sum + (result?.seconds ?? 0), 0);
      const [suite] = hasMainSuite ? [] : suitesOf([kept]);
      if (!suite) continue;
      secondsLeft = Math.max(OTHER_JOBS_SECONDS, 3 * (suite.result?.seconds ?? 0));
      hasMainSuite = !testsRead(sources, taken).lacksMainSuite;
      // Most further jobs of tests repeat the main suite under other options, so the lints get their turn first.
      if (hasMainSuite) queue.sort((a, b) => Number(/test/i.test(a.title)) - Number(/test/i.test(b.title)));
    }
  }
  return { taken, untried, failures, firstRun };
}

/** Where pull requests have jobs of their own, a job for a push that needs a secret is most likely a release. */
function usesSecret({ commands }: CiJob): boolean {
  return commands.some((command) => command.secret && !saysInstall(command));
}

/** What a job has before its first command. Jobs will share one checkout, so the tests' job decides the versions. */
async function startOf(
  { settings }: RecipeRuntime,
  sources: Sources,
  job: CiJob,
  taken: readonly TakenJob[],
): Promise<Recipe> {
  const own = await surroundingsOf(sources, job);
  const chosen = taken.filter((one) => suitesOf([one]).length > 0).flatMap(({ surroundings }) => surroundings.tools);
  const tools = chosen.filter(({ name }) => own.tools.some((tool) => tool.name === name));
  // A step that is only tried gets no login, so the conventions' install, which publishes nothing, fills the caches.
  const needsInstall = settings['setup-env'].length > 0 || (job.followsAction && !job.commands.some(saysInstall));
  const recipe = joinRecipes({ tools }, own, { setup: needsInstall ? sources.conventions.setup : [] });
  return { ...withSettings(settings, recipe), checks: [] };
}
