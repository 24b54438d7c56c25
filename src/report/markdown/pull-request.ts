import { objectivesOf } from '../../goal/contract/extend.ts';
import { type Goal, mayCloseIssue } from '../../goal/state/goal.ts';
import { describeOpenFindings } from '../../goal/state/proof/findings.ts';
import { assumptionsOf } from '../../goal/state/turn.ts';
import { inline, quote } from '../../lib/markdown/escape.ts';
import { type Block, details, list, page, titled } from '../../lib/markdown/layout.ts';
import { renderAll } from '../../proof/gates/words.ts';
import { headline, omissionsOf } from '../status.ts';
import { metricCharts } from './chart.ts';
import { whatChanged, workersDescription } from './description.ts';
import { leftOutWork } from './left-out.ts';
import { pictureTables } from './pictures.ts';
import { checksTable, exceptions, gaps, gateList } from './proof.ts';
import { leftToCi } from './recipe.ts';
import { cardUrl, commitLink, type Site } from './site.ts';
import { spendLine } from './spend.ts';
import { caveats, earlierRounds, lead, nextAction } from './status.ts';

function objectiveDetails({ contract }: Goal): Block {
  const objectives = objectivesOf(contract);
  const each = Math.max(300, Math.min(6000, 12_000 / objectives.length));
  return details('The goal', ...objectives.flatMap((text, index) => [index > 0 && 'Added later:', quote(text, each)]));
}

/** What the worker guessed, which a reviewer should read before the rest. */
export function assumptionList(goal: Goal): Block {
  return titled('Assumptions to check', list(assumptionsOf(goal).map((text) => inline(text, 500))));
}

export function pullRequestBody(goal: Goal, site: Site): string {
  const { proof, thread, status } = goal;
  const issue = (verb: string): string => (goal.display.isThreadGone ? '' : `${verb} #${thread}. `);
  const url = cardUrl(goal, site);
  const toCard = url ? `[Live status](${url})` : '';
  const objective = objectiveDetails(goal);
  const description = workersDescription(goal);
  // While work goes on the body stays the same, so that a turn costs no call for it.
  if (status === 'active')
    return page(
      '### 🔄 In progress, not proven yet',
      assumptionList(goal),
      issue('For') + toCard,
      ...describeOpenFindings(goal.findings).map((text) => `⚠️ ${inline(text, 1000)}`),
      description,
      objective,
    );

  const isComplete = status === 'complete';
  return page(
    `### ${headline(goal)}`,
    assumptionList(goal),
    lead(goal),
    isComplete && proof
      ? `${issue(mayCloseIssue(goal) ? 'Closes' : 'Part of')}The evidence below is for ${commitLink(proof.commit, site)} and no other commit.`
      : `${issue('For')}Not proven.`,
    !isComplete && nextAction(goal, site),
    earlierRounds(goal, site),
    caveats(goal, site),
    leftOutWork(goal, site),
    description,
    whatChanged(goal, site),
    pictureTables(proof, site),
    ...(proof ? renderAll(proof, 'differences') : []),
    titled(
      isComplete && proof?.witnesses?.length ? 'What shows that it works' : 'What was run',
      checksTable(goal.work.baseline, proof?.checks ?? goal.checks, true),
      ...metricCharts(goal),
      proof && list(renderAll(proof, 'shown').flat()),
    ),
    proof &&
      (titled('What was not shown', ...gaps(proof, goal.work.plan?.recipe)) ||
        (isComplete &&
          !proof.approvedBy &&
          !goal.leftOut &&
          omissionsOf(goal).length === 0 &&
          titled('What was not shown', 'Goalkeeper found no gap. It sees only what the checks can see.'))),
    ...exceptions(goal),
    ...(proof ? renderAll(proof, 'section').toReversed() : []),
    proof && details('All that was checked', gateList(proof), ...renderAll(proof, 'results')),
    goal.work.plan && details('Left to CI, and not run here', leftToCi(goal.work.plan.recipe)),
    details(
      'Generated, and left out of the commits',
      list(goal.journal.at(-1)?.leftOut?.map((note) => inline(note, 2500)) ?? []),
    ),
    objective,
    '<sub>The worker is the model that made this change. The verifier is a model that reviews it separately.</sub>',
    `<sub>${spendLine(goal)}${toCard && ` · ${toCard}`}</sub>`,
  );
}
