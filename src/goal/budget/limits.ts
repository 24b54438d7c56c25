import * as z from 'zod';

export const resources = ['turns', 'tokens', 'minutes', 'cost'] as const;
export type Resource = (typeof resources)[number];

const amount = z.number().nonnegative();
export const amountsSchema = z.object({ turns: amount, tokens: amount, minutes: amount, cost: amount });
export type Amounts = z.infer<typeof amountsSchema>;

/** `null` is no limit. */
export const limitsSchema = amountsSchema.extend({
  turns: amount.nullable(),
  tokens: amount.nullable(),
  cost: amount.nullable(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** What a model call uses up. */
export type Spend = Pick<Amounts, 'tokens' | 'cost'>;

export const noAmounts: Amounts = { turns: 0, tokens: 0, minutes: 0, cost: 0 };

export function mapAmounts(value: (name: Resource) => number): Amounts {
  return { turns: value('turns'), tokens: value('tokens'), minutes: value('minutes'), cost: value('cost') };
}

export function addAmounts(resources: Amounts, more: Partial<Amounts>): Amounts {
  return mapAmounts((name) => resources[name] + (more[name] ?? 0));
}

interface Budget {
  limits: Limits;
  /** The amounts that were last stated. Reserves are shares of these, so past spend does not grow them. */
  granted?: Partial<Amounts>;
  spent: Amounts;
  conditions?: { reviewCost?: number };
  steps?: { list: readonly { reserved?: Amounts }[] };
  parent?: { jobs?: number };
}

/** What a goal's steps may still spend. */
export function reservedIn({ steps }: Budget): Amounts {
  return (steps?.list ?? []).reduce((sum, { reserved = noAmounts }) => addAmounts(sum, reserved), noAmounts);
}

/** Other jobs hold shares of the budget, and may still be spending them. */
export function hasLentBudget({ steps }: Budget): boolean {
  return steps?.list.some(({ reserved }) => reserved) ?? false;
}

export function remaining(goal: Budget): Amounts {
  const reserved = reservedIn(goal);
  return mapAmounts((name) => Math.max(0, (goal.limits[name] ?? Infinity) - goal.spent[name] - reserved[name]));
}

/** What steps have reserved does not count, since it is not spent yet. */
export function exhaustedResources({ limits, spent }: Budget): Resource[] {
  const left = remaining({ limits, spent });
  return resources.filter((name) => left[name] <= 0);
}

/** The limits that a contract states outrank the configured ones. */
export function limitsFor(configured: Limits, { budget }: { budget: Partial<Amounts> }): Limits {
  return { ...configured, ...budget };
}

export function raiseLimits(limits: Limits, spent: Amounts, grant: Partial<Amounts>): Limits {
  const raised = { ...limits };
  for (const name of resources) {
    const limit = limits[name];
    const more = grant[name];
    if (limit !== null && more !== undefined) raised[name] = Math.max(limit, spent[name]) + more;
  }
  return raised;
}

const RESERVES = {
  verifier: { share: 0.2, tokens: 250_000, cost: 2.5 },
  wrapUp: { share: 0.1, tokens: 12_000, cost: 0.15 },
};

export type Role = 'worker' | 'wrapUp' | 'verifier';

/** What a call may use. The worker leaves enough for a wrap-up and the verifier; the wrap-up, for the verifier. */
export function availableTo(role: Role, goal: Budget): Spend {
  const left = remaining(goal);
  const available = (name: keyof Spend): number => {
    const limit = goal.granted?.[name] ?? goal.limits[name] ?? 0;
    const usual = (kept: typeof RESERVES.verifier): number => Math.min(kept[name], kept.share * limit);
    // Among several models, the verifier keeps at least its own price of a review, up to half of the limit.
    const review = name === 'cost' ? Math.min(goal.conditions?.reviewCost ?? 0, limit / 2) : 0;
    const forWrapUp = role === 'worker' ? usual(RESERVES.wrapUp) : 0;
    return left[name] - forWrapUp - (role === 'verifier' ? 0 : Math.max(usual(RESERVES.verifier), review));
  };
  return { tokens: available('tokens'), cost: available('cost') };
}

/** What a run may spend before it saves again: a tenth of the budget, or the call at hand if that is more. */
export function allowanceFor(goal: Budget, call: Spend): Spend {
  // A run that dies forfeits its allowance, so one that only waits for steps takes none.
  const left = hasLentBudget(goal) ? noAmounts : remaining(goal);
  const unlimited = { tokens: 2_000_000, cost: 10 };
  // A tenth of one job's share is often less than a call may cost, and a step would then push before every call.
  const tenths = Math.min(goal.parent?.jobs ?? 1, 3);
  const allow = (name: keyof Spend): number =>
    Math.max(
      call[name],
      Math.min(left[name], (tenths * (goal.granted?.[name] ?? goal.limits[name] ?? unlimited[name])) / 10),
    );
  return { tokens: Math.ceil(allow('tokens')), cost: allow('cost') };
}
