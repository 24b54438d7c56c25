import { checkLabel } from '../goal/contract/check.ts';
import { type Baseline, resultFor } from '../goal/state/checks.ts';
import { awaitsApproval, type Goal } from '../goal/state/goal.ts';
import type { Stop } from '../goal/state/notice.ts';
import type { GateResult, Proof } from '../goal/state/proof/evidence.ts';
import { describeOpenFindings } from '../goal/state/proof/findings.ts';
import { FROM_REPAIR } from '../goal/state/recipe.ts';
import { lastRound, type Round, roundsOf } from '../goal/state/rounds.ts';
import { reasons, type Status } from '../lib/errors/reasons.ts';
import { networkLine, SETUP_HOSTS } from '../lib/net/hosts.ts';
import { listSome } from '../lib/text/clip.ts';
import { modeCard } from '../loop/modes/index.ts';
import { areAllSkipped } from '../proof/gates/checks/index.ts';
import { describeSkipped } from '../proof/gates/checks/path-filters.ts';
import { witnessSentence } from '../proof/gates/witness/index.ts';
import { renderAll, renderFinding } from '../proof/gates/words.ts';
import { recipeRows } from '../recipe/describe.ts';
import { failedCiSentence, otherPullsCaution } from './background.ts';

const ICONS: Record<Status, string> = {
  active: '🔄',
  paused: '⏸️',
  blocked: '✋',
  budget_limited: '🛑',
  usage_limited: '🛑',
  complete: '✅',
  cleared: '⏹️',
};

export function headline(goal: Goal, stop: Stop | undefined = goal.stop): string {
  const { turns } = goal.spent;
  if (!stop) {
    const usual = goal.work.plan
      ? `Working on turn ${Math.max(1, turns)}`
      : 'Starting: running the checks before any change';
    const progress = modeCard(goal).activity ?? usual;
    return `${ICONS.active} ${progress}`;
  }
  if (stop.reason === 'checked' && (goal.work.plan?.checks.length === 0 || areAllSkipped(goal.proof)))
    return '☑️ Complete, judged by the verifier alone';
  return `${stop.reason === 'checked' ? '☑️' : ICONS[reasons[stop.reason].status]} ${reasons[stop.reason].headline}`;
}

/** What a maintainer can do about a goal that stopped short. */
export function adviceFor(goal: Goal, { reason, advice }: Stop): string {
  const mayApprove = reason === 'worker_blocked' && awaitsApproval(goal);
  return (advice ?? reasons[reason].next) + (mayApprove ? ' Or accept the work as it is with `/goal approve`.' : '');
}

/** What weakens this goal's proof, limits or sandbox. Every report shows these. */
export function cautionsOf(goal: Goal): string[] {
  const { conditions, status, refusedHosts } = goal;
  const { plan, baseline } = goal.work;
  return [
    otherPullsCaution(goal),
    goal.fork &&
      `This is for the fork's commit ${goal.fork.commit.slice(0, 7)}, whose code gets no network and no secret. A later push needs a new command.`,
    !goal.isQuestion && plan?.checks.length === 0 && 'There are no checks, so the verifier judges alone.',
    status !== 'complete' &&
      !baseline?.hasNewDependencies &&
      baseline?.setupFailure !== undefined &&
      '`setup` fails on the original code, so no check ran there, and the work has to make it pass.',
    ...(plan?.recipe.leftToCi.filter(({ kind }) => kind === 'test').length
      ? [
          'A test suite of CI cannot run here, so nothing here shows that it still passes. "How the tests are run", in the status comment, names it.',
        ]
      : []),
    plan !== undefined &&
      recipeRows(plan.recipe).some(({ from }) => from === FROM_REPAIR) &&
      'A model repaired how this repository is set up. "How the tests are run", in the status comment, shows what it changed.',
    lacksTests(baseline) && 'No test suite runs here, so only lints and builds judge the work.',
    refusedHosts && refusalCaution(refusedHosts, conditions?.network),
    conditions?.sandboxed === false && 'The sandbox is off, so the network is open.',
    conditions?.isUnmetered &&
      'The engine worked without the proxy, so only turns and minutes cap it. Tokens and cost leave its spend out.',
  ].filter((caution) => typeof caution === 'string');
}

/** What the verifier found, and what the checks leave out or excuse. Every report shows these, and must escape them. */
export function omissionsOf(goal: Goal): string[] {
  const { checks, proof } = goal;
  const { plan } = goal.work;
  const left = plan?.recipe.testsLeftToCi ?? [];
  const skipped = plan?.checks.filter((check) => check.pathFilters && !resultFor(checks, check)) ?? [];
  return [
    failedCiSentence(goal),
    ...describeOpenFindings(goal.findings),
    ...(proof ? renderAll(proof, 'caution') : []),
    left.length > 0 && `These tests are left to CI, and do not run here: ${listSome(left, 50)}.`,
    skipped.length > 0 && describeSkipped(skipped.map(checkLabel)),
  ].filter((omission) => typeof omission === 'string');
}

/** `listed` is the `network` setting. A host's name has only letters, digits and a few signs, none of which ends a code span. */
function refusalCaution(refused: readonly string[], listed: readonly string[] = [SETUP_HOSTS]): string {
  const line = networkLine([...listed, ...refused]);
  return `The \`network\` setting refused ${listSome(refused, refused.length)}. To allow that, put \`${line}\` in \`.github/goal.yml\`.`;
}

function lacksTests(baseline: Baseline | undefined): boolean {
  const checks = baseline?.checks ?? [];
  return checks.length > 0 && checks.every(({ kind = 'test', tests }) => kind !== 'test' && !tests?.passed);
}

/** What the report leads with, for a goal whose work is being offered to a maintainer. */
export function goalWitnessSentence(goal: Goal): string | undefined {
  const sentence = goal.proof && (goal.status === 'complete' || awaitsApproval(goal)) && witnessSentence(goal.proof);
  if (!sentence) return undefined;
  const earlier = roundsOf(goal).some(({ outcome }) => outcome === 'proven')
    ? ' What was proven before it stands.'
    : '';
  return lastRound(goal) ? `This is about the latest request only.${earlier} ${sentence}` : sentence;
}

export function listedGates(proof: Proof): GateResult[] {
  return proof.gates.filter((finding) => !renderFinding(finding, proof).isInLead);
}

export const ROUND_OUTCOMES: Record<Round['outcome'], string> = {
  proven: '✅ Proven',
  checked: '☑️ Checked',
  approved: '✅ Approved',
  held: '✋ Held for approval',
};

export function shownRounds(goal: Goal): Round[] {
  return roundsOf(goal).filter(({ title }) => title !== undefined);
}
