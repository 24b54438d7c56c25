import type { Reason } from './reasons.ts';

/** Something a person wrote cannot be used. The message names the cause and is shown to them. */
export class InputError extends Error {}

/** Work cannot go on, for a reason that the goal records. */
export class Halt extends Error {
  readonly reason: Reason;
  /** Command output or an outside service's own words. */
  readonly output: string | undefined;
  /** What to do, where the reason's usual advice would not help. */
  readonly advice: string | undefined;
  /** For `repository_budget`: the US dollars that the next call may cost. */
  needs?: number;

  constructor(reason: Reason, detail = '', output?: string, advice?: string) {
    super(detail);
    this.reason = reason;
    this.output = output;
    this.advice = advice;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isOverBudget(error: unknown): error is Halt {
  return error instanceof Halt && (error.reason === 'max_tokens' || error.reason === 'max_cost');
}
