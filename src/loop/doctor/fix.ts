import PQueue from 'p-queue';
import { type Amounts, addAmounts, limitsFor, noAmounts, remaining, type Spend } from '../../goal/budget/limits.ts';
import { type Reservation, reserveCost } from '../../goal/store/shared/reservation.ts';
import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import type { Account } from '../../model/budget-guard.ts';
import { capsOf } from '../../settings/settings.ts';
import { connect, openModel } from '../models.ts';
import type { Base } from '../recipe/sources.ts';
import type { Runtime } from '../run.ts';
import type { Findings } from './findings.ts';
import { examineRecipe, withTimeLimit } from './recipe.ts';

const ROUNDING = 1e-9;
const MORE_BUDGET = 'Allow more, as in `/goal doctor fix $20` or with `--max-cost` and `--max-tokens`.';

/** Works the recipe out afresh, with a model if need be, within the limits of one goal. `budget` outranks the settings. */
export async function fixRecipe(
  findings: Findings,
  runtime: Runtime,
  base: Base,
  budget: Partial<Amounts>,
): Promise<void> {
  const { settings } = runtime;
  const { 'max-tokens': tokens, 'max-minutes': minutes, 'max-cost': cost } = settings;
  const limits = limitsFor({ turns: null, tokens, minutes, cost }, { budget });
  const account = new FixAccount(runtime, remaining({ limits, spent: noAmounts }));
  const model = await findings.try('Key and model', async () =>
    openModel(runtime, account, settings.model, {
      server: connect(runtime),
      hasCostLimit: budget.cost !== undefined,
      cacheKey: `doctor-${base.tip}`,
      // `examineModels` has reported on the price.
      caution: () => {},
      warn: (text) => findings.step(text),
    }),
  );
  if (!model) return;
  account.onCharge = (spent) => (findings.spent = { ...spent, isPriced: model.guard.isPriced });
  const repairer = { model, onEvent: findings.onAgentEvent };
  const limited = withTimeLimit(runtime, limits.minutes, 'Raise `max-minutes`.');
  await findings.try('Checks', () =>
    examineRecipe(findings, limited, base, repairer).catch((error: unknown) => {
      if (!isOverBudget(error)) throw error;
      throw new Halt(error.reason, 'The budget ended before the model had found a recipe.', undefined, MORE_BUDGET);
    }),
  );
  await findings.try('Spend', () => account.settle());
}

/** The budget of one fix. Its first call reserves all of it under the repository's caps. */
class FixAccount implements Account {
  readonly calls = new PQueue({ concurrency: 1 });
  onCharge?: (spent: Spend) => void;
  #spent = noAmounts;
  readonly #runtime: Runtime;
  readonly #limits: Spend;
  #reservation: Reservation | undefined;

  constructor(runtime: Runtime, limits: Spend) {
    this.#runtime = runtime;
    this.#limits = limits;
  }

  available(): Spend {
    return { tokens: this.#limits.tokens - this.#spent.tokens, cost: this.#limits.cost - this.#spent.cost };
  }

  async reserve(worstCase: Spend, leastCost: number): Promise<{ cost: number; room: number }> {
    const { settings, clock } = this.#runtime;
    const request = { name: 'doctor', caps: capsOf(settings), wanted: this.#limits.cost, now: clock.now() };
    this.#reservation ??= await reserveCost(this.#runtime, request);
    const room = this.#reservation.granted - this.#spent.cost;
    if (room + ROUNDING < leastCost) throw this.outOfRoom();
    return { cost: Math.min(worstCase.cost, room), room };
  }

  charge(spend: Spend): void {
    this.#spent = addAmounts(this.#spent, spend);
    this.onCharge?.(this.#spent);
  }

  outOfRoom(): Halt {
    return new Halt(
      'repository_budget',
      "The repository's `daily-cost` or `monthly-cost` leaves no room for the next call.",
      undefined,
      'Raise that cap in `.github/goal.yml`, or try again when there is room.',
    );
  }

  async settle(): Promise<void> {
    await this.#reservation?.settle(this.#spent.cost);
  }
}
