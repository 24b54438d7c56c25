import picomatch from 'picomatch';
import { codeIn, type Marked, SPAN, slice, split } from '../text/markdown.ts';
import { itemsOf } from './sections.ts';
import { words } from './words.ts';

const LIST_BREAK = new RegExp(`[,，、]|\\s(?:${words.and})\\s|[和與与及或]`, 'gi');
const VERBS = `(?:${words.change})(?:\\s*(?:[,/]|${words.and})\\s*(?:${words.change})){0,9}`;
const LEAD_IN = '(?:\\s*(?:the|any|anything|files?|folders?|director(?:y|ies)|in|under|inside)(?=\\s))*\\s*';
const CHANGE = new RegExp(`^(?:(?:${words.refusal})\\s*)?${VERBS}(?![a-z])${LEAD_IN}`, 'i');
// "If I don't edit `config.json`" and "the formatter must not change `a.js`" are not said to the worker.
const OTHER_SUBJECT =
  '\\b(?:i|they|users|people|that|which|should|will|would|can) |\\b(?:the|an?) (?!(?:fix|change|patch|work|pr) )\\w{1,30} (?=must)';
const REFUSED_CHANGE = new RegExp(
  `(?<!${OTHER_SUBJECT})(?:${words.refusal})\\s*${VERBS}(?![a-z])[^\\n;；。]{0,300}`,
  'gi',
);

/** The paths in a `Must not:` or `May change:` section: those that stand alone or follow a verb of changing. */
export function pathsInSection(body: Marked): string[] {
  return itemsOf(body)
    .flatMap((item) => split(item, /\.\s|。/g))
    .flatMap(pathsInClause);
}

/** The paths that a sentence such as "do not edit `src/`" protects. */
export function pathsRefusedIn(body: Marked): string[] {
  return [...body.prose.matchAll(REFUSED_CHANGE)].flatMap(({ index, 0: match }) =>
    split(slice(body, index, index + match.length), /\.\s/g)
      .slice(0, 1)
      .flatMap(pathsInClause),
  );
}

function pathsInClause(clause: Marked): string[] {
  const paths: string[] = [];
  // In "break `a`, `b`" the second path belongs to the verb before it.
  let listing = true;
  for (const part of split(clause, LIST_BREAK)) {
    const verb = CHANGE.exec(part.prose);
    const object = slice(part, verb?.[0].length ?? 0);
    const found: string[] = verb || listing ? wholePaths(object) : [];
    listing = found.length > 0 || (verb !== null && object.text === '');
    paths.push(...found);
  }
  return paths;
}

const LONGEST_AFTERWORD = 200;
const AFTERWORD = /(?<!\s)\s*(?:\([^)]*\)|\b(?:folder|directory|files?|at all)|目[錄录]|[檔文][案件]夾?)?[.。!\s]*$/i;

function wholePaths(object: Marked): string[] {
  const tail = Math.max(0, object.prose.length - LONGEST_AFTERWORD);
  const bare = slice(object, 0, tail + object.prose.slice(tail).search(AFTERWORD));
  if (new RegExp(`^${SPAN}[${SPAN} ]*$`).test(bare.prose)) return codeIn(bare).map(normalise);
  const candidates = bare.text.split(/\s+/).map((word) => word.replace(/^["“']|["”']$/g, ''));
  const isPath = (word: string): boolean => /[/*\\]|\w\.\w|^\.\w|^(?:Makefile|Dockerfile|LICENSE)$/.test(word);
  return !bare.prose.includes(SPAN) && candidates.every(isPath) ? candidates.map(normalise) : [];
}

function normalise(path: string): string {
  return path.replace(/\\(?=[\w*])/g, '/').replace(/^\.?\//, '');
}

/** A folder covers what is in it, and a glob with no slash applies at any depth. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const literals = patterns.map((pattern) => normalise(pattern).replace(/\/+$/, '')).filter(Boolean);
  const globs = literals
    .map((pattern) => (pattern.includes('*') && !pattern.includes('/') ? `**/${pattern}` : pattern))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const matches = picomatch(globs, { dot: true, nonegate: true, flags: 's' });
  return (path) => literals.some((literal) => `${path}/`.startsWith(`${literal}/`)) || matches(path);
}
