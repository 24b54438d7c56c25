import type { Proof } from '../../goal/evidence.ts';
import type { Claim } from '../../goal/turn.ts';
import { listSome } from '../../text/clip.ts';

export const STALL_ADVICE = 'The last turn made no progress. Change your approach, or report blocked.';

/** What the worker is told of a checkpoint. */
export function feedbackOn(
  { proposal }: Claim,
  proof: Proof | undefined,
  conflicts: readonly string[],
  generated: readonly string[],
): string[] {
  const refusals = (proof?.gates ?? [])
    .filter(({ outcome, advice }) => outcome === 'failed' || (outcome === 'held' && advice))
    .map(({ gate, title, note, detail, advice }) => {
      // The turn's opening already shows the output of the checks.
      const output = gate === 'checks' ? undefined : detail;
      return [`Your "${proposal}" was rejected by the ${title.toLowerCase()}: ${note}`, advice, output]
        .filter(Boolean)
        .join('\n');
    });
  const leftOut = `The checks generate ${listSome(generated)}, so commits leave that out. To keep one, add \`!path\` to .gitignore.`;
  return [...conflictNote(conflicts), ...(generated.length > 0 ? [leftOut] : []), ...refusals];
}

export function conflictNote(conflicts: readonly string[]): string[] {
  const note = `Resolve the conflict markers in ${listSome(conflicts)}. Nothing is committed until they are gone. Where a file has none, one side deleted it or it is binary: keep or delete it.`;
  return conflicts.length > 0 ? [note] : [];
}
