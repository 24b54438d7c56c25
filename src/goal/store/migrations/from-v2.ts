import * as z from 'zod';

type Json = Record<string, unknown>;

const v2Schema = z.looseObject({ contract: z.looseObject({}) });

/** A goal of version 2 in the shape of version 3, where text by someone who is no writer sets no limit or base. */
export function fromV2(stored: Json): Json {
  const { contract, ...rest } = v2Schema.parse(stored);
  const { proposedBudget: _budget, proposedBase: _base, ...kept } = contract;
  return { ...rest, contract: kept };
}
