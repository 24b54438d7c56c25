import type { Action, ActionEffect } from '../../ecosystems/ci-rules.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { unknownIn } from './expressions.ts';
import type { WorkflowStep } from './steps.ts';

const ACTIONS = new Map<string, Action>(
  collect(({ ci }) => ci).flatMap(({ actions }) => Object.entries(actions ?? {})),
);
/** Actions that only serve the runner, and so are not worth listing as left to CI. */
const NO_MEANING =
  /[/-]s?c?cache(?:$|[/-])|alls-green|paths-filter|changed-files|harden-runner|problem-matcher|disk-space|skip-duplicate|cancel-workflow|setup-mold/;
const SETS_UP = /\/(?:actions?-|gha-)?setup-(?!action$)([a-z\d-]+?)(?:-action)?$/;

/** What a step's action does here, if that is known. */
export async function effectOf(
  { uses, ref, inputs: given }: WorkflowStep,
  project: Project,
): Promise<ActionEffect | undefined> {
  const inputs = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== '' && !unknownIn(value)));
  const action = ACTIONS.get(uses);
  if (action) return action({ inputs, ref, project });
  if (NO_MEANING.test(uses)) return {};
  const name = uses.startsWith('docker/') ? undefined : SETS_UP.exec(uses)?.[1];
  return name ? { tools: [{ name, version: inputs[`${name}-version`] ?? inputs.version }] } : undefined;
}
