import type { Repository } from '../../git/repository.ts';
import type { Goal } from '../../goal/state/goal.ts';
import type { Stop } from '../../goal/state/notice.ts';
import type { AcceptedPart } from '../../goal/state/task.ts';
import type { ModeRules } from '../../goal/store/goal-state.ts';
import type { Sections } from '../../lib/text/fit.ts';
import type { WorkerCheckout, WorkerCheckoutOptions } from '../baseline/worker-checkout.ts';
import type { WorkRun, WorkSession } from '../session.ts';

/** A list of the pieces of the work, in plain text that the report escapes. */
export interface ProgressList {
  title: string;
  /** A row with `after` is drawn in a graph too. `run` is the id of the job whose log it links to. */
  rows: { icon: string; id?: string; text: string; after?: readonly string[]; run?: string }[];
  /** How many more rows there are after these. */
  more?: number;
}

/** What a mode adds to the card, the comments and the terminal's report, in plain text. */
export interface ModeCard {
  /** The headline while the goal is active, in place of the turn's number. */
  activity?: string;
  list?: ProgressList;
  pullRequestList?: ProgressList;
  /** A text that waits for approval, or questions that wait for answers. */
  proposal?: string;
  questions?: readonly string[];
  /** The mode says itself what is done and what is left, so a stop shows only its cause. */
  tellsProgress?: boolean;
  caution?: string;
}

/** A kind of goal. The loop calls these hooks, and knows nothing else of any mode. A hook that returns a stop ends the work. */
export interface Mode extends ModeRules {
  /** Runs when the work starts or resumes, before anything is checked out. */
  before?(run: WorkRun, signal: AbortSignal): Promise<Stop | undefined>;
  /** Opens the worker's checkout and records the baseline, in place of the usual way. */
  openCheckout?: (run: WorkRun, options: WorkerCheckoutOptions) => Promise<WorkerCheckout>;
  /** Runs before each turn. After `work_changed`, the worker's checkout is set up again. */
  beforeTurn?(session: WorkSession): Promise<Stop | 'work_changed' | undefined>;
  /**
   * Runs once the turn's work is pushed, before the checks. `halt` is what kept the worker from going on. A proven
   * claim outranks the stop.
   */
  afterTurn?(session: WorkSession, halt: Stop | undefined): Promise<Stop | undefined>;
  /** Records that the task's `part` has passed its proof. */
  acceptPart?(session: WorkSession, part: AcceptedPart): Promise<void>;
  /** The minutes that the worker must leave for the mode. */
  reserve?(goal: Goal): number;
  /** The checkpoint has work to prove even if a limit leaves the worker no call. */
  hasWorkToProve?(goal: Goal): boolean;
  /** Something is under way that `settle` has to end before the goal stops or its contract changes. */
  isUnsettled?(goal: Goal): boolean;
  settle?(run: WorkRun): Promise<void>;
  /** Sections for the first message of the worker's context. */
  prompt?(goal: Goal, repository: Repository): Sections | Promise<Sections>;
  card?(goal: Goal): ModeCard;
}
