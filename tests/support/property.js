import * as fc from 'fast-check';

/** The same cases on every run. `SEED=n` tries others. */
export const seed = Number(process.env.SEED ?? 20_261_225);

export function forAll(arbitraries, check, numRuns = 300) {
  return fc.assert(
    fc.asyncProperty(...arbitraries, async (...values) => {
      await check(...values);
    }),
    { seed, numRuns },
  );
}
