import type { Recipe } from '../goal/state/recipe.ts';
import { Halt } from '../lib/errors/errors.ts';
import type { CheckRuntime } from '../loop/check-runner.ts';
import type { Case, Examination, examinationSchema, PastChange, Records } from './case.ts';
import { examineChange } from './examine.ts';
import { MOST_COMMITS, pastChanges, whyUnfit } from './history.ts';
import { offerRecipe, recipeOf } from './recipe.ts';

/** The search ends after this many faults, since older changes are no likelier to run on this machine. */
const MOST_FAULTS_IN_A_ROW = 3;
const UNTESTED = `The search ended after ${MOST_FAULTS_IN_A_ROW} changes in a row could not be tested. \`--setup\` and \`--checks\` say how to test them.`;
const OFFLINE =
  'Tests have no network in a backtest. If they download something, as tox and Maven do, put `network: setup` in `.github/goal.yml`. It need not be committed.';

export interface PassedOver extends PastChange {
  why: string;
  /** What went wrong on this machine. */
  fault?: Halt;
}

export interface FoundCases {
  cases: Case[];
  passedOver: PassedOver[];
  /** Why there are fewer cases than were asked for. */
  shortfall?: string;
}

interface Search {
  base: { name: string; tip: string };
  wanted: number;
  examinations: Records<typeof examinationSchema>;
  /** The recipe that is kept for the repository. */
  recipe?: Recipe;
  onExamine: (change: PastChange, found: number) => void;
  onStep: (text: string) => void;
}

/** The latest changes whose tests fail before them and pass after. */
export async function findCases(runtime: CheckRuntime, search: Search): Promise<FoundCases> {
  const { base, wanted, examinations, onExamine, onStep } = search;
  let { recipe } = search;
  const found: FoundCases = { cases: [], passedOver: [] };
  const examined = async (change: PastChange & { parent: string }): Promise<Examination> => {
    const known = await examinations.get(change.commit);
    if (known && 'plan' in known) recipe = recipeOf(known);
    if (known) return known;
    onExamine(change, found.cases.length);
    if (recipe) await offerRecipe(runtime, { name: base.name, tip: change.commit }, recipe);
    const examination = await examineChange(runtime, change, base.name, {
      onStep,
      onWorking: (attempt) => (recipe = recipeOf(attempt)),
    });
    await examinations.set(change.commit, examination);
    return examination;
  };

  const isOffline = runtime.settings.sandbox && runtime.settings.network === false;
  let faults = 0;
  for await (const change of pastChanges(runtime.repository, base.tip)) {
    runtime.cancelled.throwIfAborted();
    const { parent = '' } = change;
    const unfit = await whyUnfit(runtime.repository, change);
    try {
      const examination = unfit ? { passedOver: unfit } : await examined({ ...change, parent });
      if ('plan' in examination) found.cases.push({ ...change, parent, ...examination });
      else found.passedOver.push({ ...change, why: examination.passedOver });
      if (!unfit) faults = 0;
    } catch (error) {
      if (!(error instanceof Halt) || error.reason === 'sandbox_unavailable') throw error;
      found.passedOver.push({ ...change, why: 'could not be tested on this machine', fault: error });
      if (++faults === MOST_FAULTS_IN_A_ROW)
        return { ...found, shortfall: isOffline ? `${UNTESTED}\n${OFFLINE}` : UNTESTED };
    }
    if (found.cases.length === wanted) return found;
  }
  const isLong = found.cases.length + found.passedOver.length === MOST_COMMITS;
  return {
    ...found,
    shortfall: isLong
      ? `The search ended after ${MOST_COMMITS} commits.`
      : 'This clone has no earlier history. If it is shallow, `git fetch --unshallow` brings the rest.',
  };
}
