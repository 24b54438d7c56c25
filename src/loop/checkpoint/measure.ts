import { hash } from 'node:crypto';
import type { FinalClaim } from '../../agents/verifier/brief.ts';
import { type CheckResult, isBlocking, isPassing, type SetupFailure } from '../../goal/state/checks.ts';
import { KNOWN_FAILURES } from '../../goal/state/proof/evidence.ts';
import type { GoalAndTask } from '../../goal/state/task.ts';
import { turnAtCheckpoint } from '../../goal/state/turn.ts';
import { isCommitted, startedWork } from '../../goal/state/work.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { listSome } from '../../lib/text/clip.ts';
import { cleanRoomTrial, type ProofOptions } from '../../proof/candidate.ts';
import { failsOnlyAsBefore } from '../../proof/checks/known-failures.ts';
import { runChecks } from '../../proof/checks/run.ts';
import { isSetUp, runSetup, setupOf } from '../../proof/checks/setup.ts';
import { planForChange } from '../../proof/gates/checks/path-filters.ts';
import { cleanRoomBesideOriginals } from '../../proof/originals/beside.ts';
import { failsOnlyAsApproved, recall } from '../../proof/remembered.ts';
import { withDependenciesOf } from '../../proof/setup/inputs.ts';
import { Trials } from '../../proof/trials/trials.ts';
import { treeWithPatch } from '../branch/work.ts';
import type { GoalRun } from '../run.ts';
import type { WorkSession } from '../session.ts';

export interface Measurement {
  results: CheckResult[];
  /** Files that the checks created. Commits leave them out from now on. */
  generated: string[];
  setupFailure?: SetupFailure;
}

/** Runs the checks. For a claim of complete, the clean room's run serves unless it fails. */
export async function measure(session: WorkSession, trials: Trials): Promise<Measurement> {
  const { state, host, memory, checkRunner, overlap } = session;
  const { baseline, head } = startedWork(state.goal);
  const proposal = claimToTest(state)?.proposal;
  // With no change, the baseline's results stand.
  if (state.task.onlyReads || proposal === 'answered' || (proposal === 'blocked' && head === baseline.commit))
    return { results: baseline.checks, generated: [] };
  host.emit({ type: 'step', text: 'Running the checks' });
  await askAboutDependencies(session, trials);
  if (proposal !== 'complete') return measureInPlace(session, baseline.checks);

  const plan = await planFor(session, head);
  const change = { base: baseline.commit, head, intent: '', trust: 'worker', approval: state.goal.approval } as const;
  const { checks: results, setupFailure } = await (overlap?.paysForTwoSuites()
    ? cleanRoomBesideOriginals(change, { checkRunner, plan, baseline, trials }, overlap.second)
    : trials.run(cleanRoomTrial(head, plan)));
  const areKnown = state.goal.sentBack.includes(KNOWN_FAILURES)
    ? failsOnlyAsBefore(baseline, results)
    : failsOnlyAsApproved(await recall(memory, plan, baseline), baseline, results);
  // Only the worker's own checkout can tell a wrong change from one that relies on what is not committed.
  if (setupFailure || (results.some(isBlocking) && !areKnown)) return measureInPlace(session, []);
  state.apply({ type: 'checks_ran', results, key: await measurementKey(session), generated: [] });
  return { results, generated: [] };
}

/** The goal's plan, without the checks that CI would skip if the branch held `tree`. */
export function planFor({ state, repository }: GoalRun, tree: string): Promise<ProofOptions['plan']> {
  const { plan, baseline } = startedWork(state.goal);
  return planForChange(repository, plan, state.goal.forkPoint ?? baseline.commit, tree);
}

/** A dependency that only a value of `setup-env` can install waits for a person, who is asked once for each such change. */
async function askAboutDependencies(session: WorkSession, trials: Trials): Promise<void> {
  const { state, settings, repository, checkRunner } = session;
  const { head } = startedWork(state.goal);
  if (settings['setup-env'].length === 0) return;
  const { commit, withApproved = commit } = checkRunner.trusted;
  const changes = await repository.changes(withApproved, await withDependenciesOf(repository, commit, head));
  const key = `dependencies ${hash('sha256', JSON.stringify(changes)).slice(0, 12)}`;
  if (changes.length === 0 || state.goal.sentBack.includes(key)) return;
  const { needsSetupEnv, setupFailure } = await trials.run(cleanRoomTrial(head, await planFor(session, head)));
  if (!needsSetupEnv) return;
  state.apply({ type: 'dependencies_questioned', key });
  const paths = listSome(changes.map(({ path }) => path));
  throw new Halt(
    'needs_dependency',
    `The work changes ${paths}, and \`setup\` cannot install that without \`setup-env\`.`,
    setupFailure,
  );
}

/**
 * Runs the checks in the worker's checkout, and then takes out what they changed there. Those that pass in `retried`
 * get a second try.
 */
export async function measureInPlace(
  session: GoalRun & Pick<WorkSession, 'checkout' | 'checkRunner'>,
  retried: readonly CheckResult[],
): Promise<Measurement> {
  const { state, checkout, checkRunner } = session;
  // The worker may have fixed what `setup` failed on.
  const setupFailure = isSetUp(checkout) ? undefined : (await runSetup(checkout, checkRunner)).failure;
  // A service may be the project's own server, and the checks must meet its new code.
  await checkout.services.stop();
  const tree = await treeWithPatch(session);
  const results = await runChecks(checkout, (await planFor(session, tree)).checks, retried, checkRunner.limits);
  const generated = await checkout.workTree.discardGenerated(tree, !setupFailure && results.every(isPassing));
  state.apply({ type: 'checks_ran', results, key: await measurementKey(session), generated });
  return { results, generated, setupFailure };
}

/** A digest of the work and the recipe. While it is the same, so are the checks' results. */
export async function measurementKey(session: GoalRun & Pick<WorkSession, 'checkRunner'>): Promise<string> {
  return hash('sha256', JSON.stringify([await treeWithPatch(session), setupOf(session.checkRunner.recipe)])).slice(
    0,
    20,
  );
}

/** The claim of the turn at the checkpoint, if it is one that could end the goal and can be tested. */
export function claimToTest({ goal, task }: GoalAndTask): FinalClaim | undefined {
  const turn = turnAtCheckpoint(goal);
  // A run that died after recording a part leaves a claim that was not made for the next one.
  const isStale = task.part !== undefined && task.part.id !== turn.part;
  const isEarly = turn.proposal === 'complete' && task.defersCompletion;
  // A proof is of a commit, so it could not speak for work that is not in one.
  return turn.proposal === 'continue' || !isCommitted(goal) || isStale || isEarly || task.onlyReads
    ? undefined
    : { ...turn, proposal: turn.proposal };
}

/** Runs that took less than this together are cheaper to repeat than to push. */
const WORTH_SAVING_SECONDS = 10;

/** The trials of the head's proof. The goal keeps their results, so that a later run repeats none. */
export function openTrials({ state, lease, checkRunner, overlap }: WorkSession): Trials {
  const { head, baseline } = startedWork(state.goal);
  let unsaved = 0;
  const trials = new Trials(checkRunner, baseline.commit, head, {
    get: (key) => state.goal.runs[key],
    set: (key, run) => {
      state.apply({ type: 'run_finished', key, run });
      unsaved += run.seconds;
      if (unsaved < WORTH_SAVING_SECONDS) return;
      unsaved = 0;
      lease.renew();
    },
  });
  trials.checkouts.ahead = overlap?.ahead;
  return trials;
}
