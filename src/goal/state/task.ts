import type { Goal } from './goal.ts';
import type { Round } from './rounds.ts';

/** A piece of a goal that is proven by itself, in the goal's own checkout. */
interface Part {
  id: string;
  /** The part's name in the list of accepted work. */
  title: string;
  /** The proof of the whole follows this part's at once. */
  isLast: boolean;
}

/** What the turn at hand is for. The goal's mode decides it. */
export interface Task {
  /** What the worker is to do and the verifier to judge. */
  text: string;
  part?: Part;
  /** The task is less than the whole goal, so checks may still be red for the rest. */
  isPartial?: boolean;
  /** The task is to answer. What the worker changes is dropped, and nothing is pushed, checked or proven. */
  onlyReads?: boolean;
  /** Each turn starts from an empty context. */
  isFresh?: boolean;
  /** The worker's claim of complete is not tested, since the mode decides when the work is complete. */
  defersCompletion?: boolean;
  /** Other branches stand on the goal's, so the base is not merged into it for now. */
  defersBase?: boolean;
}

export interface AcceptedPart {
  id: string;
  /** The part changed tests, which waits for the final approval. */
  needsApproval: boolean;
  round: Round;
}

export interface GoalAndTask {
  goal: Goal;
  task: Task;
}
