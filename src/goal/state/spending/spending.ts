import * as z from 'zod';
import { dayOf, isRecent } from '../../budget/caps.ts';
import type { Spend } from '../../budget/limits.ts';
import { stopSchema } from '../notice.ts';

/** What one goal spent with one model on one UTC day. Only recent days are kept. */
export const chargeSchema = z.object({ day: z.string(), model: z.string(), tokens: z.number(), cost: z.number() });
export type Charge = z.infer<typeof chargeSchema>;

/** What `spend` reports of a goal. A thread keeps those of its earlier goals, since a new one starts from nothing. */
export const spendRecordSchema = z.object({
  id: z.string(),
  title: z.string(),
  requester: z.string(),
  /** Absent while the goal is active. */
  reason: stopSchema.shape.reason.optional(),
  pull: z.number().optional(),
  head: z.string().optional(),
  /** The goal's whole cost, which `charges` may not cover. */
  cost: z.number(),
  charges: z.array(chargeSchema),
});
export type SpendRecord = z.infer<typeof spendRecordSchema>;

/** Adds to `charges` what a step was charged between the readings `before` and `now`. */
export function withChargesSince(
  charges: readonly Charge[],
  before: readonly Charge[],
  now: readonly Charge[],
): Charge[] {
  return now.reduce(
    (all, { day, model, tokens, cost }) => {
      const isSame = (charge: Charge): boolean => charge.day === day && charge.model === model;
      const counted = before.find(isSame);
      const sum = all.find(isSame);
      const more = { tokens: tokens - (counted?.tokens ?? 0), cost: cost - (counted?.cost ?? 0) };
      const total = { day, model, tokens: more.tokens + (sum?.tokens ?? 0), cost: more.cost + (sum?.cost ?? 0) };
      return sum ? all.map((charge) => (charge === sum ? total : charge)) : [...all, total];
    },
    [...charges],
  );
}

export function withCharge(charges: readonly Charge[], { tokens, cost }: Spend, model: string, at: number): Charge[] {
  const day = dayOf(at);
  const recent = charges.filter((charge) => isRecent(charge.day, at));
  if (tokens === 0 && cost === 0) return recent;
  const same = recent.find((charge) => charge.day === day && charge.model === model);
  const sum = { day, model, tokens: tokens + (same?.tokens ?? 0), cost: cost + (same?.cost ?? 0) };
  return [...recent.filter((charge) => charge !== same), sum];
}
