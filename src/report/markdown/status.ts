import { describeResult, isBlocking } from '../../goal/state/checks.ts';
import { awaitsApproval, type Goal } from '../../goal/state/goal.ts';
import type { Stop } from '../../goal/state/notice.ts';
import { isObjection } from '../../goal/state/proof/evidence.ts';
import { latestWith } from '../../goal/state/turn.ts';
import { isFault, reasons } from '../../lib/errors/reasons.ts';
import { code, fenced, inline, quote } from '../../lib/markdown/escape.ts';
import { type Block, details, list, titled } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { modeCard } from '../../loop/modes/index.ts';
import { renderAll, renderFinding } from '../../proof/gates/words.ts';
import { isCiInDoubt } from '../background.ts';
import { keptWork } from '../kept-work.ts';
import { adviceFor, cautionsOf, goalWitnessSentence, omissionsOf, ROUND_OUTCOMES, shownRounds } from '../status.ts';
import { exceptions, gateList } from './proof.ts';
import { commitLink, compareUrl, type Site, withCommand } from './site.ts';

/** The line under the headline. A comment on an earlier stop has none, since the proof is of the present one. */
export function lead(goal: Goal, stop: Stop | undefined = goal.stop): Block {
  const sentence = stop?.reason === goal.stop?.reason && goalWitnessSentence(goal);
  return sentence && inline(sentence, 1000);
}

export function nextAction(goal: Goal, site: Site, stop: Stop | undefined = goal.stop): string {
  const { pullRequest } = goal.display;
  const say = (text: string): string => `**Next:** ${withCommand(text, site)}`;
  if (!stop) return say('Nothing to do. Comment to steer it, or `/goal pause`.');
  if (reasons[stop.reason].status === 'complete' && stop.reason !== 'answered') {
    if (goal.fork?.work)
      return say(
        'Apply the patch in the last comment to the fork, and push it. `/goal check` then proves the pull request.',
      );
    if (pullRequest && isCiInDoubt(goal))
      return say(`See that CI passes on [#${pullRequest.number}](${pullRequest.url}) before you merge it.`);
    const verbs = pullRequest?.draft ? 'Mark ready, review and merge' : 'Review and merge';
    const whole = goal.adopted ? '' : ', which describes the whole change and how it was tested';
    if (pullRequest) return say(`${verbs} [#${pullRequest.number}](${pullRequest.url})${whole}.`);
    return say(
      goal.work.pushed
        ? `[Open the pull request](${compareUrl(goal, site)}).`
        : 'Read the findings. No file changed, so there is no pull request.',
    );
  }
  const advice = adviceFor(goal, stop);
  // A stop's own advice may name a branch, so it is escaped.
  return stop.advice ? `**Next:** ${inline(withCommand(advice, site), 1000)}` : say(advice);
}

/** Why it stopped, and the hand-off: what is done and what is left. */
export function handOff(goal: Goal, stop: Stop, withSummary = true): Block[] {
  const summary = latestWith(goal, 'summary')?.summary;
  const { status } = reasons[stop.reason];
  const { proposal = '', questions = [], tellsProgress } = modeCard(goal);
  const cause = [stop.detail && inline(stop.detail, tellsProgress ? 4000 : 1000), stop.output && fenced(stop.output)];
  const account = withSummary && summary && quote(summary, 4000);
  if (stop.reason === 'draft_ready') return [fenced(proposal, 20_000)];
  if (stop.reason === 'draft_questions')
    return [quote(questions.map((question) => `- ${question.replaceAll('\n', '\n  ')}`).join('\n'), 6000)];
  if (tellsProgress || stop.reason === 'answered') return cause;
  if (status === 'complete')
    return [
      account,
      ...(goal.adopted && goal.proof ? renderAll(goal.proof, 'differences') : []),
      goal.adopted &&
        goal.proof &&
        details('What was checked', gateList(goal.proof), ...renderAll(goal.proof, 'results')),
      ...exceptions(goal),
    ];
  if (status === 'cleared' || (goal.journal.length === 0 && isFault(stop.reason))) return cause;
  if (stop.reason === 'needs_approval') return exceptions(goal);
  if (stop.reason === 'worker_blocked' && awaitsApproval(goal)) return [account, ...exceptions(goal)];
  const failing = goal.checks
    .filter(isBlocking)
    .map((result) => `${code(result.command)} (${inline(describeResult(result))})`);
  const commits = goal.journal.filter(({ commit }) => commit).length;
  const rejection = goal.proof?.gates.find(isObjection);
  const left =
    failing.length > 0
      ? `make ${failing.slice(0, 5).join(', ')} pass`
      : rejection
        ? inline(rejection.note, 700)
        : 'show that the work meets the goal';
  return [
    ...cause,
    account,
    list([
      `**Done:** ${commits > 0 && goal.work.pushed ? `${count(commits, 'commit')} pushed` : 'nothing is pushed yet'}`,
      `**Left:** ${left}`,
    ]),
    rejection && goal.proof && renderFinding(rejection, goal.proof).handOff,
  ];
}

/** The cautions, and what GitHub adds to them. */
export function caveats(goal: Goal, site: Site): Block {
  const { contract, display } = goal;
  const { caution } = modeCard(goal);
  const isGone = /^(?:closed|branch_deleted)$/.test(goal.stop?.reason ?? '') && !display.pullRequest?.mergedHead;
  const notes = [
    ...cautionsOf(goal),
    ...omissionsOf(goal).map((text) => inline(text, 2500)),
    ...(goal.cautions ?? []).map((text) => inline(text, 600)),
    contract.proposedMayChange.length > 0 &&
      withCommand("The issue's author has no write access, so its `May change:` waits for `/goal approve`.", site),
    display.pullRequest?.mergedHead !== undefined &&
      goal.status === 'cleared' &&
      display.pullRequest.mergedHead !== goal.work.head &&
      `#${display.pullRequest.number} was merged at ${commitLink(display.pullRequest.mergedHead, site)}, which is not where the work ended. [Open a pull request](${compareUrl(goal, site)}) for the rest, if you want it.`,
    isGone && keptWork(goal, site.stateRefs),
    caution && inline(caution, 3000),
    olderBase(goal, site),
    unstartedCi(goal, site),
    display.pullRequestRefused &&
      `GitHub would not open the pull request (${inline(display.pullRequestRefused)}). [Open it yourself](${compareUrl(goal, site)}), or turn on Settings → Actions → General → "Allow GitHub Actions to create and approve pull requests".`,
  ].filter(Boolean);
  return notes.length > 0 && notes.map((note) => `⚠️ ${note}`).join('\n\n');
}

/** The workflow's own token starts no workflow by a push, or by marking a pull request ready. */
function unstartedCi({ status, display, adopted, work, proof }: Goal, site: Site): Block {
  if (status !== 'complete' || !proof || !work.pushed || display.pullRequestRefused || !display.usesDefaultToken)
    return undefined;
  const named = (cause: string): string =>
    (work.plan?.recipe.needsPerson ?? [])
      .filter((workflow) => workflow.cause === cause)
      .map(({ file }) => code(file))
      .slice(0, 10)
      .join(', ');
  const skipsDrafts = adopted ? '' : named('draft');
  const onPush = named('push');
  const sentences = [
    skipsDrafts &&
      `${skipsDrafts} waits until a pull request is ready, and Goalkeeper's token cannot start it. Convert this one to a draft and mark it ready again, or close and reopen it if that starts nothing.`,
    onPush &&
      `${onPush} runs only on \`push\`, and Goalkeeper's token cannot start it. Push a commit to the branch, even an empty one, and then ${withCommand('`/goal check`', site)}.`,
  ].filter(Boolean);
  return (
    sentences.length > 0 &&
    `**Some of your CI has not run.** ${sentences.join(' ')} With an App's token as \`github-token\`, it starts by itself.`
  );
}

const MOST_SHOWN = 60;

/** Each round that was accepted before the present one, with its own evidence. */
export function earlierRounds(goal: Goal, site: Site): Block {
  const lines = shownRounds(goal).map(
    ({ outcome, title = '', commit, note }) =>
      `${ROUND_OUTCOMES[outcome]} at ${commitLink(commit, site)}: ${inline(title, 120)}<br>${inline(note, 600)}`,
  );
  return titled('Earlier work here, each part tested when it was done', list(lines.slice(-MOST_SHOWN), MOST_SHOWN));
}

function olderBase({ proof, base }: Goal, site: Site): Block {
  return (
    proof?.forkPoint &&
    `${code(base)} has gained commits since ${commitLink(proof.forkPoint, site)}, so the evidence is for an older base.`
  );
}
