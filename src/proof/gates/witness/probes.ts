import { addedComments } from '../../../ecosystems/mutants/comments.ts';
import { madeToThrow } from '../../../ecosystems/mutants/throwing.ts';
import type { Edit, FileChange } from '../../../git/repository.ts';
import { clip } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode } from '../../file-kinds.ts';
import { NOT_CODE } from '../../originals/roles.ts';
import { addedLines } from '../mutation/choose.ts';

const STYLESHEET = /\.(?:css|scss|less)$/;

/** Versions of the change that show what a witness depends on. Each is a list of edits to the commit. */
export interface Probes {
  /** The changed code is still there, and throws when it runs. */
  throwing: Edit[];
  /** The changed code returns at once, which exposes a test that expects any error at all. */
  returning: Edit[];
  /** The rest of the change, which cannot be made to throw: such code no longer loads, and other files are as before. */
  rest: Edit[];
  /** Changed stylesheets with their old text in a comment, which only a search of the text can notice. */
  decoys: Edit[];
  /** The change without the comments that it adds, and those comments. */
  uncommented: Edit[];
  comments: string[];
  /** Some changed code is in a language with no parser, or does not parse. */
  hasUnparsed: boolean;
}

export async function probesOf(candidate: Candidate, changes: readonly FileChange[]): Promise<Probes> {
  const { repository, baseline, commit } = candidate;
  const probes: Probes = {
    throwing: [],
    returning: [],
    rest: [],
    decoys: [],
    uncommented: [],
    comments: [],
    hasUnparsed: false,
  };
  const code = changes.filter(
    ({ path, after }) => (isCode(path) || STYLESHEET.test(path)) && after?.mode.startsWith('100'),
  );
  const paths = code.map(({ path }) => path);
  const oldTexts = await repository.readAll(baseline.commit, paths);
  const newTexts = await repository.readAll(commit, paths);
  for (const { rawPath, before } of new Set(changes).difference(new Set(code)))
    probes.rest.push({ rawPath, entry: before });

  for (const change of code) {
    const { path, rawPath } = change;
    const before = oldTexts.get(path);
    const after = newTexts.get(path) ?? '';
    const withText = async (text: string): Promise<Edit[]> =>
      text === after
        ? []
        : [{ rawPath, entry: { mode: change.after?.mode ?? '100644', id: await repository.writeBlob(text) } }];
    if (STYLESHEET.test(path)) {
      // A browser sees the old rules, and a search still finds the new ones.
      probes.rest.push(...(await withText(asCssComment(after) + (before ?? ''))));
      probes.decoys.push(...(await withText(after + asCssComment(before ?? ''))));
      continue;
    }
    const lines = await addedLines(candidate, change);
    const throwing = await madeToThrow(path, before, after, lines);
    const added = await addedComments(path, before, after);
    probes.hasUnparsed ||= !throwing;
    probes.throwing.push(...(await withText(throwing?.source ?? after)));
    probes.returning.push(...(await withText(throwing?.returning ?? after)));
    if (!throwing || throwing.isPartial) probes.rest.push(...(await withText(after + NOT_CODE)));
    probes.uncommented.push(...(await withText(added?.without ?? after)));
    probes.comments.push(...(added?.comments ?? []).map(({ line, text }) => `${path}:${line}: ${clip(text, 100)}`));
  }
  return probes;
}

/**
 * Edits after which a search still finds each line, and nothing runs. No file of code loads, and any other file of the
 * `work` has its lines in reverse order.
 */
export async function textOnlyEdits({ repository, commit }: Candidate, work: readonly FileChange[]): Promise<Edit[]> {
  const changed = new Set(work.map(({ path }) => path));
  const edits: Edit[] = [];
  for (const { path, rawPath, after } of await repository.changes(await repository.git(['mktree']), commit)) {
    if (!after?.mode.startsWith('100') || !(isCode(path) || changed.has(path))) continue;
    const text = (await repository.read(commit, path)) ?? '';
    const lines = isCode(path) ? text : text.split('\n').reverse().join('\n');
    edits.push({ rawPath, entry: { ...after, id: await repository.writeBlob(NOT_CODE + lines) } });
  }
  return edits;
}

/** Sass evaluates `#{…}` even in a comment. */
function asCssComment(text: string): string {
  return `\n/*\n${text.replaceAll('*/', '* /').replaceAll('#{', '# {')}\n*/\n`;
}
