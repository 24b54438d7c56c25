import * as z from 'zod';
import { amountsSchema } from '../budget/limits.ts';
import { stopSchema } from './notice.ts';
import { chargeSchema } from './spending/spending.ts';

export const MOST_STEPS = 50;

/** Whoever approves the steps has to see them all, in one comment. */
export function longestObjective(steps: number): number {
  return Math.min(1000, Math.floor(24_000 / steps));
}

const plannedStepSchema = z.object({ id: z.string(), objective: z.string(), after: z.array(z.string()) });
export type PlannedStep = z.infer<typeof plannedStepSchema>;

/** What a goal knows of one of its steps. For a parallel step, this follows the step's own stored goal. */
const stepSchema = plannedStepSchema.extend({
  /**
   * A step that the goal's own worker does goes from `waiting` to `merged`. `running` lasts until the step's goal has
   * stopped and let its lease go. `done` is proven, and not merged yet.
   */
  state: z.enum(['waiting', 'running', 'held', 'done', 'merged']),
  /** How much of the step's spend the goal's own includes. */
  spent: amountsSchema.optional(),
  charges: z.array(chargeSchema).optional(),
  /** What the step may still spend. Nothing else can use that amount. */
  reserved: amountsSchema.optional(),
  /** Why the step last stopped short. */
  stop: stopSchema.optional(),
  /** A step from a followed file is marked as done there. */
  isRecorded: z.boolean().optional(),
  isAnnounced: z.boolean().optional(),
  /** The step changed tests, which waits for the final approval. */
  needsApproval: z.boolean().optional(),
  /** What the step had left when a limit stopped it, which was too little for a call. */
  unusable: amountsSchema.optional(),
  /** Why the step was not merged, for its worker. */
  feedback: z.string().optional(),
  /** The step's branch, once something is pushed to it. */
  branch: z.string().optional(),
  /** The latest run that worked on the step. */
  run: z.string().optional(),
  summary: z.string().optional(),
});
export type Step = z.infer<typeof stepSchema>;

export const stepsSchema = z.object({
  /** Tells these steps' goals from those of an earlier list of steps. */
  key: z.string(),
  list: z.array(stepSchema),
  isApproved: z.boolean(),
  /** An order is waiting for the steps to stop. */
  areRecalled: z.boolean().optional(),
  /** The steps' branches and states are deleted. */
  areRemoved: z.boolean().optional(),
});
export type Steps = z.infer<typeof stepsSchema>;

/** A step's link to the whole goal. `key` is that of its `steps`, `base` is its base, and `jobs` its `Parallel:`. */
export const parentSchema = z.object({
  id: z.string(),
  key: z.string(),
  base: z.string(),
  jobs: z.number().optional(),
});

/** What makes a list of steps unusable, if anything does. */
export function faultIn(steps: readonly PlannedStep[]): string | undefined {
  if (steps.length === 0) return 'A plan needs at least one step.';
  if (steps.length > MOST_STEPS) return `The plan has ${steps.length} steps, and the most is ${MOST_STEPS}.`;
  const ids = steps.map(({ id }) => id);
  const twice = ids.find((id, index) => ids.indexOf(id) !== index);
  if (twice !== undefined) return `Two steps have the id "${twice}".`;
  const unknown = steps.flatMap(({ after }) => after).find((id) => !ids.includes(id));
  if (unknown !== undefined) return `No step has the id "${unknown}".`;
  const stuck = stuckInCycle(steps);
  return stuck.length > 0 ? `These steps wait for a cycle: ${stuck.join(', ')}.` : undefined;
}

/** The ids of the steps that can never start. */
export function stuckInCycle(steps: readonly Pick<PlannedStep, 'id' | 'after'>[]): string[] {
  const open = new Set(steps.map(({ id }) => id));
  const waiting = steps.filter(({ after }) => after.some((id) => open.has(id)));
  return waiting.length === steps.length ? [...open] : stuckInCycle(waiting);
}
