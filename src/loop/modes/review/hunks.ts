import { hash } from 'node:crypto';
import { parsePatch } from 'diff';

/** The lines of the new code that one hunk of a diff shows. */
export interface Hunk {
  path: string;
  first: number;
  last: number;
  /** Of the path and the changed lines alone, so that it is the same after a rebase. */
  digest: string;
}

export function digestOf(text: string): string {
  return hash('sha256', text).slice(0, 12);
}

export function hunksIn(diff: string): Hunk[] {
  return parsePatch(diff).flatMap(({ oldFileName = '', newFileName = '', hunks }) => {
    const path = (newFileName === '/dev/null' ? oldFileName : newFileName).replace(/^[ab]\//, '');
    return hunks.map(({ newStart, newLines, lines }) => ({
      path,
      first: newStart,
      last: newStart + newLines - 1,
      digest: digestOf([path, ...lines.filter((line) => /^[+-]/.test(line))].join('\n')),
    }));
  });
}

/** GitHub takes a comment only on lines that lie within one hunk. */
export function isInDiff(hunks: readonly Hunk[], place: { path?: string; line?: number; endLine?: number }): boolean {
  const { path, line = 0, endLine = line } = place;
  return line > 0 && hunks.some((hunk) => hunk.path === path && hunk.first <= line && endLine <= hunk.last);
}
