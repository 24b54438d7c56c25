import type { Goal } from '../../../goal/state/goal.ts';
import { numberOf, stepsOf } from '../../../goal/state/steps/progress.ts';
import { longestObjective, MOST_STEPS } from '../../../goal/state/steps/step.ts';
import { code, inline } from '../../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../../lib/markdown/layout.ts';
import { stepIcon, stepsTitle, stepText } from '../../steps.ts';
import type { Site } from '../site.ts';

/** GitHub draws no larger graph than this. */
const MOST_EDGES = 400;
/** For the ids that a step comes after. */
const AFTER = 110;

export function stepList(goal: Goal, site: Site): Block {
  const steps = stepsOf(goal);
  const lines = steps.map((step) => {
    const log = /^\d+$/.test(step.run ?? '') ? ` [Log](${site.url}/actions/runs/${step.run})` : '';
    const text = inline(stepText(goal, step), longestObjective(steps.length) + AFTER);
    return `${stepIcon(goal, step)} ${code(step.id)} ${text}${log}`;
  });
  return steps.length > 0 && titled(stepsTitle(goal), list(lines, MOST_STEPS), graph(goal));
}

/** Only letters and digits of an id get into it, so no text can become a part of the graph. */
function graph(goal: Goal): Block {
  const steps = stepsOf(goal);
  const edges = steps.flatMap((step) =>
    step.after.map((id) => `s${numberOf(goal, { id })} --> s${numberOf(goal, step)}`),
  );
  if (edges.length === 0 || edges.length > MOST_EDGES || goal.status === 'complete') return undefined;
  const nodes = steps.map(
    (step, index) => `s${index + 1}["${stepIcon(goal, step)} ${step.id.replace(/[^\p{L}\p{N}.-]+/gu, ' ')}"]`,
  );
  return ['```mermaid', 'flowchart LR', ...nodes, ...edges, '```'].join('\n');
}
