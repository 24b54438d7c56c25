import type { Briefing } from '../../../agents/verifier/brief.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { describeFinding, failingIn } from '../../../goal/state/proof/findings.ts';
import type { ReviewState } from '../../../goal/state/review.ts';
import { Halt } from '../../../lib/errors/errors.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { Candidate, type Change, cleanRoomTrial } from '../../../proof/candidate.ts';
import { planForChange } from '../../../proof/gates/checks/path-filters.ts';
import { cleanRoomGate } from '../../../proof/gates/clean-room/index.ts';
import { modelGates } from '../../../proof/gates/index.ts';
import { settlesFinding } from '../../../proof/gates/verifier/suggestion.ts';
import { briefOnGates } from '../../../proof/gates/words.ts';
import { prove } from '../../../proof/prove.ts';
import { Trials } from '../../../proof/trials/trials.ts';
import { fetchFork } from '../../branch/fork.ts';
import { measureCommit } from '../../check-runner.ts';
import { openModels } from '../../models.ts';
import { type GoalRun, sinkFor } from '../../run.ts';
import { referenceTools } from '../../worker/github-tool.ts';
import { screenshotsOf } from '../../worker/screenshots.ts';
import { type ReviewOptions, runGates } from './gates.ts';
import { type Hunk, hunksIn } from './hunks.ts';
import { closedIn, resultOf } from './result.ts';

const INTENT = "The change is to do what its author's description says, and what the issues that it closes ask for.";

/** Runs the gates, the verifier and its suggestions. The result is noted after each, since any stop reports it. */
export async function examine(run: GoalRun, review: ReviewState, signal: AbortSignal): Promise<void> {
  const { state, settings, repository, secrets, host } = run;
  const { goal } = state;
  const step = (text: string): void => host.emit({ type: 'step', text });
  const keep = (result: ReviewState['result']): void =>
    state.update((now) => ({ ...now, review: { ...review, result } }));
  keep(undefined);
  const { verifier: model } = await openModels(run);
  const conditions = { model: model.name, priced: model.guard.isPriced, sandboxed: settings.sandbox };
  state.apply({
    type: 'run_configured',
    conditions: { ...conditions, engine: 'builtin', isFresh: false, isUnmetered: false },
  });
  run.account.requireRoom(model.guard.costOfSmallCall);
  await host.checkPermissions(goal);

  const { tip, start } = await fetchChange(run, review, signal);
  step(`Checking the original code at ${start.slice(0, 7)}`);
  const { checkRunner, plan, baseline } = await measureCommit(
    { ...run, cancelled: signal },
    { commit: start, base: { name: goal.base, tip }, contract: goal.contract },
    { onStep: step, keeps: !goal.fork },
  );
  step(`Reviewing ${review.commit.slice(0, 7)}`);
  await using trials = new Trials(checkRunner, start, review.commit);
  const change: Change = { base: start, head: review.commit, intent: INTENT, trust: 'writer', findings: goal.findings };
  const options: ReviewOptions = {
    checkRunner,
    trials,
    baseline,
    onStep: step,
    plan: await planForChange(repository, plan, start, review.commit),
    // Mutants must leave the verifier its time.
    mutationSeconds: 60 * Math.min(settings['mutation-minutes'], goal.limits.minutes / 3),
  };
  const hunks = hunksIn(await repository.diff(start, review.commit));
  const tested: string[] = [];
  const { checks: results } = await trials.run(cleanRoomTrial(review.commit, options.plan));
  const note = (proof: Proof): void => keep(resultOf({ goal, review, proof, baseline, results, plan, hunks, tested }));
  const checked = await runGates(change, options);
  note(checked);
  if (baseline.setupFailure || checked.gates.some(({ gate }) => gate === cleanRoomGate.id)) return;

  const messages = await repository.git(['log', '--format=%B', '--max-count=30', `${start}..${review.commit}`]);
  const verifier = {
    model,
    secrets,
    briefing: briefingOf(goal, review, hunks, messages),
    images: screenshotsOf(run),
    moreTools: referenceTools(run),
    onEvent: sinkFor(run, 'verifier'),
  };
  const proof = await prove(change, modelGates, { ...options, verifier }, checked);
  note(proof);
  const candidate = new Candidate(change, options);
  for (const finding of failingIn(proof.findings)) {
    // Masking would change a suggestion that holds a secret into one that was never tried.
    if (finding.suggestion === undefined || secrets.mask(finding.suggestion) !== finding.suggestion) continue;
    step(`Trying the suggestion for ${finding.label}`);
    if (await settlesFinding(candidate, finding)) tested.push(finding.label);
    note(proof);
  }
}

/** The base's tip, and the merge base. */
async function fetchChange(
  { state, remote, repository }: GoalRun,
  { commit, baseTip }: ReviewState,
  signal: AbortSignal,
): Promise<{ tip: string; start: string }> {
  const { base, fork } = state.goal;
  if (fork) await fetchFork({ remote, repository }, fork, signal);
  const tip = await remote.fetch(baseTip ?? `refs/heads/${base}`, signal);
  if (!tip || !(await remote.obtain(commit, signal)))
    throw new Halt('unsupported_repository', `The commit ${commit.slice(0, 7)}, or its base, no longer exists.`);
  if (baseTip) remote.showBranch(base.replace(/^origin\//, ''), tip);
  const start = await repository.mergeBase(tip, commit);
  if (!start) throw new Halt('unsupported_repository', `The change shares no history with \`${base}\`.`);
  return { tip, start };
}

function briefingOf(goal: Goal, { text, history }: ReviewState, hunks: readonly Hunk[], messages: string): Briefing {
  const claim = { proposal: 'complete', summary: '' } as const;
  const seen = history?.hunks && new Set(history.hunks);
  const added = hunks.filter(({ digest }) => !seen?.has(digest));
  const places = added.map(({ path, first, last }) => `${path}:${first}-${Math.max(first, last)}`);
  const news = `An earlier version was reviewed. Look at what is new, and at what it affects. New in the diff: ${listSome(places, 60) || 'nothing'}.`;
  const closed = closedIn(goal.findings).map(
    (finding) => `This is accepted or known, so do not report it again. ${describeFinding(finding)}`,
  );
  // The brief has the diff already.
  const discussions = goal.background?.discussions.map((discussion) => ({
    ...discussion,
    posts: discussion.posts.filter(({ kind }) => kind !== 'diff'),
  }));
  return {
    isReview: true,
    claim,
    background: goal.background && discussions && { ...goal.background, discussions },
    requests: [],
    comments: text === '' ? [] : [`${goal.requester.login}, who asked for this review: ${text}`],
    description: messages,
    boxes: [],
    remarks: seen ? [news, ...closed] : closed,
    leftOut: [],
    // The gates' guidance is on what to send a worker back for.
    onGates: (proof) => ({ facts: briefOnGates(proof, claim).facts, guidance: '' }),
  };
}
