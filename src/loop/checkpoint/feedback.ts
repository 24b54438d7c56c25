import type { SetupFailure } from '../../goal/state/checks.ts';
import { type GateResult, isQuestion, type Proof } from '../../goal/state/proof/evidence.ts';
import type { Claim } from '../../goal/state/turn.ts';
import { listSome } from '../../lib/text/clip.ts';
import { isJudgement, renderFinding } from '../../proof/gates/words.ts';
import { UNMERGED } from '../branch/conflicts.ts';

export const STALL_ADVICE = 'The last turn made no progress. Change your approach, or report blocked.';

/** What the worker is told of a checkpoint. */
export function feedbackOn(
  { proposal }: Claim,
  proof: Proof | undefined,
  conflicts: readonly string[],
  generated: readonly string[],
): string[] {
  const refusals = (proof?.gates ?? [])
    .filter((finding) => refusesClaim(finding, proposal))
    .map((finding) => {
      const { title, note, detail, advice } = finding;
      const output = proof && renderFinding(finding, proof).repeatsChecks ? undefined : detail;
      return [`Your "${proposal}" was rejected by the ${title.toLowerCase()}: ${note}`, advice, output]
        .filter(Boolean)
        .join('\n');
    });
  const questions = (proposal === 'complete' ? (proof?.gates ?? []) : [])
    .filter(isQuestion)
    .map(({ title, note, advice, detail }) =>
      [`${title}, before the verifier is asked: ${note}`, advice, detail].join('\n'),
    );
  return [...conflictNote(conflicts), ...generatedNote(generated), ...refusals, ...questions];
}

/** Only the verifier judges a claim of blocked. The other gates ran to inform it. */
export function refusesClaim(finding: GateResult, proposal: Claim['proposal']): boolean {
  const objects = finding.outcome === 'failed' || (finding.outcome === 'held' && finding.advice !== undefined);
  return objects && (proposal !== 'blocked' || isJudgement(finding));
}

export function generatedNote(paths: readonly string[]): string[] {
  const note = `Setup or the checks generate ${listSome(paths)}, so commits leave that out. To keep one, \`git add -f\` it.`;
  return paths.length > 0 ? [note] : [];
}

export function conflictNote(conflicts: readonly string[]): string[] {
  const note = `Resolve the conflict markers in ${listSome(conflicts)}. Nothing is committed until they are gone. Where a file can hold none, the other side's version is in its place and yours is beside it as \`*${UNMERGED}\`: delete that, or move it over the file if the goal needs it.`;
  return conflicts.length > 0 ? [note] : [];
}

export function setupNote(failure: SetupFailure | undefined): string[] {
  if (!failure) return [];
  const rule =
    'It runs in a fresh checkout before any proof, and you cannot change the command. Fix its cause in the files, or report blocked.';
  return [`\`setup\` fails. ${rule}\n$ ${failure.command}\n${failure.output}`];
}
