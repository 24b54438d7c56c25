import type { Action, ActionEffect } from '../../ecosystems/ci-rules.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { unknownIn } from './expressions.ts';
import { SERVER } from './needs.ts';
import type { WorkflowStep } from './steps.ts';
import { type Obstacle, UNKNOWN_ACTION } from './workflows.ts';

const UPLOADS: Obstacle = { why: 'It publishes, uploads or comments.', cause: 'uploads' };

const ACTIONS = new Map<string, Action>(
  collect(({ ci }) => ci).flatMap(({ actions }) => Object.entries(actions ?? {})),
);
const NO_MEANING =
  /[/-]s?c?cache(?:$|[/-])|alls-green|paths-filter|changed-files|harden-runner|problem-matcher|disk-space|skip-duplicate|cancel-workflow|setup-mold/;
const PUBLISHES = /upload|codecov|coveralls|publish|deploy|release|comment|pages|autofix|auto-commit|create-pull/;

/** Whether later steps may depend on an action that is left to CI for this reason. */
export function mayPrepare(uses: string, { cause }: Obstacle): boolean {
  return cause !== 'uploads' && !/valid|lint|check|review|scan|report|coverage|annotat/.test(uses);
}

/** What a step's action does here, or the reason why it is left to CI. */
export async function effectOf(
  { uses, ref, inputs: given }: WorkflowStep,
  project: Project,
): Promise<ActionEffect | Obstacle> {
  const inputs = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== '' && !unknownIn(value)));
  const action = ACTIONS.get(uses);
  if (action) return action({ inputs, ref, project });
  if (/[/-]apt\b/.test(uses)) return { why: 'It needs root or system packages.' };
  if (NO_MEANING.test(uses)) return {};
  if (uses.startsWith('docker')) return { why: 'It needs Docker.' };
  const name = /\/(?:actions?-|gha-)?setup-([a-z\d-]+?)(?:-action)?$|\/([a-z\d]+)-setup$/
    .exec(uses)
    ?.slice(1)
    .find(Boolean);
  if (SERVER.test(uses)) return { provides: `what ${uses} sets up`, isServer: true };
  if (/minikube|k3[sd]|\/kind-|conda|mamba|nix|emulator/.test(uses))
    return { provides: `what ${uses} sets up`, isForAll: /conda|mamba|nix/.test(uses) };
  if (name) return { tools: [{ name, version: inputs[`${name}-version`] ?? inputs.version }] };
  return PUBLISHES.test(uses) ? UPLOADS : UNKNOWN_ACTION;
}
