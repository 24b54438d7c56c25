import type { Story } from '../../../../goal/contract/contract.ts';
import { LESSON, lessonsOf, type Turn } from '../../../../goal/state/turn.ts';
import { clip } from '../../../../lib/text/clip.ts';

const PATTERNS = /^## Codebase Patterns[^\n]*\n(?:(?!## |---)[^\n]*\n)*?(?=\n*(?:## |---|(?![\s\S])))/im;

/** Any other followed file is Markdown, and has no `progress.txt`. */
export function isPrd(file: string): boolean {
  return /\.json$/i.test(file);
}

/** Ralph's `progress.txt` lies beside its `prd.json`. */
export function progressPath(prd: string): string {
  return prd.replace(/[^/]*$/, 'progress.txt');
}

/** The patterns and the latest entries, in a size that does not grow with the file. */
export function progressExcerpt(file: string): string {
  const text = `${file.replaceAll('\r', '')}\n`;
  const entries = text
    .replace(PATTERNS, '')
    .split(/^(?=## )/m)
    .slice(1)
    .slice(-2);
  return [clip(PATTERNS.exec(text)?.[0] ?? '', 4000), ...entries.map((entry) => clip(entry, 1500))].join('').trim();
}

/** Adds a story's entry in Ralph's layout, and its lessons to the patterns at the top. */
export function withEntry(file: string | undefined, story: Story, turns: readonly Turn[], date: string): string {
  let text = (file?.trim() ? file.replaceAll('\r\n', '\n') : `# Ralph Progress Log\nStarted: ${date}\n---\n`).replace(
    /\n?$/,
    '\n',
  );
  const lessons = lessonsOf(turns);
  const added = lessons
    .filter((lesson) => !text.includes(`${lesson}\n`))
    .map((lesson) => `${lesson}\n`)
    .join('');
  if (added !== '') {
    text = PATTERNS.test(text)
      ? text.replace(PATTERNS, (section) => section + added)
      : text.replace(/^(?=## )|(?![\s\S])/m, () => `## Codebase Patterns\n${added}\n`);
  }
  const summary = clip(turns.at(-1)?.summary.replace(LESSON, '').replace(/\s+/g, ' ').trim() || story.title, 1000);
  const learnt =
    lessons.length > 0 ? ['- **Learnings for future iterations:**', ...lessons.map((lesson) => `  ${lesson}`)] : [];
  text += `${text.endsWith('\n\n') ? '' : '\n'}${[`## ${date} - ${story.id}`, `- ${summary}`, ...learnt, '---'].join('\n')}\n`;
  return file?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
