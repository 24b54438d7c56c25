import { posix } from 'node:path';
import type { Subject } from '../../../agents/verifier/brief.ts';
import { guidesFor, readConventions } from '../../../agents/worker/conventions.ts';
import { GENERATED_FOLDERS } from '../../../ecosystems/rules.ts';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { clip } from '../../../lib/text/clip.ts';
import { hasPages } from '../../../sandbox/browser/sign.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode, isLockFile, isPlainlyTestFile } from '../../file-kinds.ts';

const PROSE = /\.(?:md|rst|adoc)$|(?:^|\/)[A-Z]+$/;
/** More changed files of one kind in one place than this were written by a tool, as translations are. */
const MOST_BY_HAND = 50;
/** A lock file's diff is mostly hashes, and would be paid for in each of the verifier's calls. */
const LONGEST_LOCK_DIFF = 3000;

/** The change as the verifier is shown it. */
export async function subjectOf(candidate: Candidate, proof: Proof): Promise<Subject> {
  const { change, options, repository, checkRunner } = candidate;
  const paths = (await candidate.changes()).map(({ path }) => path);
  // The worker may have edited a guide, so they are read where only people write.
  const { commit } = checkRunner.trusted;
  const files = await repository.files(commit);
  const { guides, contributing } = await readConventions(repository, commit, files);
  return {
    intent: change.intent,
    baseline: options.baseline,
    proof,
    diffs: inOrderOfInterest(await repository.diff(change.base, change.head)),
    changesCode: paths.some((path) => !PROSE.test(path)),
    hasPages: hasPages([...files, ...paths]),
    guides: guidesFor(guides, paths),
    contributing,
    findings: proof.findings ?? change.findings ?? [],
  };
}

/** The changed files whose diff the brief does not have whole. Nobody reads a lock file's. */
export function filesCutFrom(brief: string, diffs: readonly string[]): string[] {
  return filesIn(diffs.join(''))
    .filter(({ path, text }) => !isLockFile(path) && !brief.includes(text))
    .map(({ path }) => path);
}

function filesIn(diff: string): { path: string; text: string }[] {
  const pathOf = (text: string): string => /^diff --git .* "?b\/(.*?)"?$/m.exec(text)?.[1] ?? '';
  return diff.split(/^(?=diff --git )/m).map((text) => ({ path: pathOf(text), text }));
}

/** A diff in three parts: the source, the other files that were written by hand, and what tools generate. */
export function inOrderOfInterest(diff: string): string[] {
  const files = filesIn(diff).map(({ path, text }) => {
    const folders = posix.dirname(path).split('/');
    const shown = isLockFile(path) ? clip(text, LONGEST_LOCK_DIFF) : text;
    return { text: shown, path, folders, kind: folders.slice(0, 2).join('/') + posix.extname(path) };
  });
  const kinds = Map.groupBy(files, ({ kind }) => kind);
  const parts = Map.groupBy(files, ({ path, folders, kind }) => {
    const isBulk = (kinds.get(kind)?.length ?? 0) > MOST_BY_HAND;
    if (isBulk || isLockFile(path) || folders.some((name) => GENERATED_FOLDERS.includes(name))) return 'generated';
    return isCode(path) && !isPlainlyTestFile(path) ? 'source' : 'other';
  });
  return (['source', 'other', 'generated'] as const).map((part) =>
    (parts.get(part) ?? []).map(({ text }) => text.replace(/(?<=[^\n])$/, '\n')).join(''),
  );
}
