import * as z from 'zod';

export const meterNames = ['turns', 'tokens', 'minutes', 'cost'] as const;
export type MeterName = (typeof meterNames)[number];

const amount = z.number().nonnegative();
export const metersSchema = z.object({ turns: amount, tokens: amount, minutes: amount, cost: amount });
export type Meters = z.infer<typeof metersSchema>;

/** `null` is no limit. */
export const limitsSchema = metersSchema.extend({
  turns: amount.nullable(),
  tokens: amount.nullable(),
  cost: amount.nullable(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** What a model call uses up. */
export type Spend = Pick<Meters, 'tokens' | 'cost'>;

export const noMeters: Meters = { turns: 0, tokens: 0, minutes: 0, cost: 0 };

export function mapMeters(value: (name: MeterName) => number): Meters {
  return { turns: value('turns'), tokens: value('tokens'), minutes: value('minutes'), cost: value('cost') };
}

export function addMeters(meters: Meters, more: Partial<Meters>): Meters {
  return mapMeters((name) => meters[name] + (more[name] ?? 0));
}

export function remaining({ limits, spent }: { limits: Limits; spent: Meters }): Meters {
  return mapMeters((name) => Math.max(0, (limits[name] ?? Infinity) - spent[name]));
}

export function exhaustedMeters(goal: { limits: Limits; spent: Meters }): MeterName[] {
  const left = remaining(goal);
  return meterNames.filter((name) => left[name] <= 0);
}

/** A writer's text sets limits freely; anyone else's can only lower them. */
export function limitsFor(
  configured: Limits,
  { budget, proposedBudget }: Record<'budget' | 'proposedBudget', Partial<Meters>>,
): Limits {
  const limits = { ...configured };
  for (const name of meterNames) {
    const proposed = proposedBudget[name];
    const value = budget[name] ?? (proposed === undefined ? undefined : Math.min(proposed, limits[name] ?? Infinity));
    if (value !== undefined) limits[name] = value;
  }
  return limits;
}

export function raiseLimits(limits: Limits, spent: Meters, grant: Partial<Meters>): Limits {
  const raised = { ...limits };
  for (const name of meterNames) {
    const [limit, more] = [limits[name], grant[name]];
    if (limit !== null && more !== undefined) raised[name] = Math.max(limit, spent[name]) + more;
  }
  return raised;
}

const HELD_BACK = {
  verifier: { share: 0.2, tokens: 80_000, cost: 1 },
  wrapUp: { share: 0.1, tokens: 12_000, cost: 0.15 },
};

export type Role = 'worker' | 'wrapUp' | 'verifier';

/** What a call may use. The worker leaves enough for a wrap-up and the verifier; the wrap-up, for the verifier. */
export function availableTo(role: Role, goal: { limits: Limits; spent: Meters }): Spend {
  const later = { worker: [HELD_BACK.wrapUp, HELD_BACK.verifier], wrapUp: [HELD_BACK.verifier], verifier: [] }[role];
  const left = remaining(goal);
  const available = (name: keyof Spend): number =>
    later.reduce((rest, held) => rest - Math.min(held[name], held.share * (goal.limits[name] ?? 0)), left[name]);
  return { tokens: available('tokens'), cost: available('cost') };
}

/** What a run may spend before it saves again: a tenth of the budget, or the call at hand if that is more. */
export function allowanceFor(goal: { limits: Limits; spent: Meters }, call: Spend): Spend {
  const left = remaining(goal);
  const unlimited = { tokens: 2_000_000, cost: 10 };
  const allow = (name: keyof Spend): number =>
    Math.max(call[name], Math.min(left[name], (goal.limits[name] ?? unlimited[name]) / 10));
  return { tokens: Math.ceil(allow('tokens')), cost: allow('cost') };
}
