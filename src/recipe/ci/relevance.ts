import type { CiTool } from '../../ecosystems/ci-rules.ts';
import { collect, matcher } from '../../ecosystems/rules.ts';
import type { WorkflowJob } from './jobs.ts';
import { isUnusual } from './matrix.ts';
import { type Command, isCheck, type JobRecipe } from './read-job.ts';
import { list, table } from './workflows.ts';

const MEASURES =
  /bench|(?<![a-z])perf(?:ormance)?(?![a-z])|codspeed|(?:bundle|compressed).size|size.limit|code.?ql|scorecard/i;
const OTHER_PROJECTS = /downstream|third.?party|ecosystem|reverse.dep/i;
const NOT_THE_CODE = /mutation|(?:production|deployment).(?:smoke|tests?)|post.deploy|copilot.setup/i;
const DOCUMENTATION = /^(?:docs?|documentation|website)\b/i;
const AUTOMATION =
  /release|publish(?!ed)|deploy|preview|autofix|label|greet|stale|dependabot|renovate|auto.?merge|backport|(?<![a-z])(?:bot|cla|pages)(?![a-z])/i;
const RULES = collect(({ ci }) => ci);
const configures = matcher(({ ci }) => ci?.configures);

export function hasTests({ commands }: JobRecipe): boolean {
  return commands.some(({ role }) => role === 'test');
}

export function leaveWholeJob(job: WorkflowJob, why: string): JobRecipe {
  return { job, tools: [], commands: [], left: [{ step: 'The whole job', why, cause: 'whole' }], isAltered: false };
}

/** Leaves out a job whose purpose is not to judge the code, though it may build it. */
export function dropIfIrrelevant(jobRecipe: JobRecipe): JobRecipe {
  const { job, commands } = jobRecipe;
  const title = `${job.workflowTitle} ${job.title}`;
  if (MEASURES.test(title) && !/test|lint/i.test(job.title))
    return leaveWholeJob(job, 'It measures or scans, and reports to GitHub.');
  if (OTHER_PROJECTS.test(title)) return leaveWholeJob(job, 'It tests other projects against this one.');
  if (NOT_THE_CODE.test(title)) return leaveWholeJob(job, 'It judges something other than the code.');
  const judges = commands.some(
    ({ role, isGuess }) => role === 'test' || (role === 'lint' && !isGuess && !AUTOMATION.test(job.title)),
  );
  if (!judges && (AUTOMATION.test(title) || job.definition.environment))
    return leaveWholeJob(job, 'It releases, deploys or acts on the pull request.');
  // With no checkout, a job that waits for others can only sum up their results.
  const isSummary = job.definition.needs && !list(job.definition.steps).some((step) => table(step).uses);
  if (isSummary && !hasTests(jobRecipe)) return { ...jobRecipe, commands: [], left: [] };
  if (!DOCUMENTATION.test(job.workflowTitle) && !DOCUMENTATION.test(job.title)) return jobRecipe;
  // The tests of a web site must not be taken for the project's own.
  return { ...jobRecipe, commands: commands.map((one) => (isCheck(one) ? { ...one, role: 'lint' } : one)) };
}

/** The ecosystems that the tools belong to, as numbers. */
export function languagesOf(tools: Iterable<string>): Set<number> {
  const isOf = (tool: string): number => RULES.findIndex(({ programs = {} }) => Object.values(programs).includes(tool));
  return new Set([...tools].map(isOf));
}

/**
 * Why a test or a build of a further job is left to CI, if it is. Once a language has its suite, another one is worth
 * having only if it runs here as it does in CI. `tested` are the jobs whose tests were taken.
 */
export function whyVariant(
  jobRecipe: JobRecipe,
  command: Command,
  tested: readonly JobRecipe[],
  chosen: ReadonlyMap<string, CiTool>,
): string | undefined {
  const [main] = tested;
  if (!main || (command.role === 'lint' && !command.isGuess)) return undefined;
  if (hasBuildTree(jobRecipe) && tested.some(hasBuildTree)) return 'It builds the same code with other options.';
  const needsServers = ({ servers }: Command): boolean => servers !== undefined;
  if (command.servers && tested.some(({ commands }) => commands.some(needsServers)))
    return `It needs ${command.servers}.`;
  if (!languages([jobRecipe]).isSubsetOf(languages(tested))) return undefined;
  if (isForOtherVersion(jobRecipe, chosen) && jobRecipe.job.from !== main.job.from)
    return 'Its job is for another version or platform.';
  const isBeside = ({ role, folder }: Command): boolean => role === 'test' && folder === command.folder;
  // A folder of the repository that has no suite yet may be a project of its own.
  if (!command.folder.startsWith('/') && !tested.some(({ commands }) => commands.some(isBeside))) return undefined;
  if (command.servers) return `It needs ${command.servers}.`;
  const shared = main.commands.flatMap(({ skipped = [] }) => skipped);
  return command.skipped?.some((step) => !shared.includes(step)) ? 'It follows a step that is left to CI.' : undefined;
}

function languages(jobRecipes: readonly JobRecipe[]): Set<number> {
  return languagesOf(jobRecipes.flatMap(({ commands }) => commands.flatMap(({ tools }) => tools)));
}

function hasBuildTree({ commands, left }: JobRecipe): boolean {
  return commands.some(({ statements }) => statements.some(configures)) || left.some(({ step }) => configures(step));
}

/** Many jobs state a version only because they must. One that is for a version says so in its name. */
function isForOtherVersion({ job, tools }: JobRecipe, chosen: ReadonlyMap<string, CiTool>): boolean {
  const differs = tools.some(({ name, version }) => version && version !== (chosen.get(name)?.version ?? version));
  return isUnusual(job.title) || (differs && /\d/.test(job.title.replace(/e2e|i18n|a11y/gi, '')));
}
