import type { ReproducedFinding } from '../../../goal/state/proof/findings.ts';
import { fenced } from '../../../lib/markdown/escape.ts';
import { type Candidate, cleanRoomTrial } from '../../candidate.ts';
import { failsAsBefore } from '../../checks/known-failures.ts';
import { blockingOf } from '../../checks/results.ts';
import { runOn } from './comparison.ts';

/** Whether the finding's command passes once its suggestion is applied, and no check does worse for it. */
export async function settlesFinding(candidate: Candidate, finding: ReproducedFinding): Promise<boolean> {
  const { repository, trials, plan, baseline, commit } = candidate;
  const { path, line = 0, endLine = line, suggestion = '', reproduction } = finding;
  const file = (await candidate.changes()).find((change) => change.path === path);
  if (!file?.after?.mode.startsWith('100')) return false;
  // What is posted must be what was tried, and making text safe to post can change it.
  if (fenced(suggestion).split('\n').slice(1, -1).join('\n') !== suggestion) return false;
  const source = (await repository.read(commit, file.path)) ?? '';
  const ending = source.includes('\r\n') ? '\r\n' : '\n';
  const lines = source.split(ending);
  if (line < 1 || endLine > lines.length) return false;
  lines.splice(line - 1, endLine - line + 1, ...(suggestion === '' ? [] : suggestion.split('\n')));
  const entry = { mode: file.after.mode, id: await repository.writeBlob(lines.join(ending)) };
  const edits = [{ rawPath: file.rawPath, entry }];
  if ((await runOn(candidate, commit, reproduction.command, edits)).outcome !== 'passed') return false;

  const { checks } = await trials.run(cleanRoomTrial(commit, plan));
  const after = await candidate.runWith(edits, plan.checks);
  return blockingOf(after.checks).every((result) => failsAsBefore({ ...baseline, checks }, result));
}
