import picomatch from 'picomatch';
import { codeIn, type Marked, SPAN, slice, split } from '../../lib/text/markdown.ts';
import { itemsOf } from './sections.ts';
import { AND, CHANGE } from './words.ts';

/** A comma between braces belongs to a glob. */
const COMMA = '[,，、](?![^{}]{0,200}\\})';
const LIST_BREAK = new RegExp(`${COMMA}|\\s(?:${AND})\\s|[和與与及或]`, 'gi');
const VERBS = `(?:${CHANGE})(?:\\s*(?:[,/]|${AND})\\s*(?:${CHANGE})){0,9}`;
const REFUSAL = "do not|don['’]t|must not|never|不(?:要|得|能|可以?|[許许准])?|禁止|[請请]?勿";
const LEAD_IN =
  '(?:[\\s:：*_]{0,9}(?:the|these|following|any|anything|of|files?|paths?|folders?|director(?:y|ies)|contents?|in|under|inside)(?=[\\s:：]))*(?:[*_]{0,2}[:：])?(?:[*_]{1,2}(?=\\s))?(?:\\s+[-–—](?=\\s))?\\s*';
const VERB_OF_CHANGING = new RegExp(`^[*_]{0,2}(?:(?:${REFUSAL})\\s*)?${VERBS}(?![a-z\\d/]|[._-]\\w)${LEAD_IN}`, 'i');

/** The paths in a `Must not:` or `May change:` section: those that stand alone or follow a verb of changing. */
export function pathsInSection(body: Marked): string[] {
  return itemsOf(body)
    .flatMap((item) => split(item, /\.\s|。/g))
    .flatMap(pathsInClause);
}

/** Whether an item, such as "change these files:", only leads to the paths below it. */
export function opensPaths({ prose }: Marked): boolean {
  return VERB_OF_CHANGING.exec(prose)?.[0] === prose;
}

function pathsInClause(clause: Marked): string[] {
  const paths: string[] = [];
  // In "break `a`, `b`" the second path belongs to the verb before it.
  let listing = true;
  for (const part of split(clause, LIST_BREAK)) {
    const verb = VERB_OF_CHANGING.exec(part.prose);
    const object = slice(part, verb?.[0].length ?? 0);
    const found: string[] = verb || listing ? wholePaths(object) : [];
    listing = found.length > 0 || (verb !== null && object.text === '');
    paths.push(...found);
  }
  return paths;
}

const LONGEST_AFTERWORD = 200;
const AFTERWORD =
  /(?<!\s)\s*(?:\([^)]*\)|(?<=\s)(?:folders?|director(?:y|ies)|files?|at all|in any way|please|(?:because|since) .*)|目[錄录]|[檔文][案件]夾?)?[.。!\s]*$/i;

function wholePaths(object: Marked): string[] {
  const tail = Math.max(0, object.prose.length - LONGEST_AFTERWORD);
  const bare = slice(object, 0, tail + object.prose.slice(tail).search(AFTERWORD));
  if (new RegExp(`^${SPAN}[${SPAN} ]*$`).test(bare.prose)) return codeIn(bare).flatMap(splitPaths).map(normalisePath);
  const candidates = bare.text.split(/\s+/).map(unquoted);
  const isPath = (word: string): boolean => /[/*\\]|\w\.\w|^\.\w|^(?:Makefile|Dockerfile|LICENSE)$/.test(word);
  return !bare.prose.includes(SPAN) && candidates.every(isPath) ? candidates.map(normalisePath) : [];
}

const PATH_BREAK = new RegExp(`${COMMA}|[;；\\n]|(?<=/|\\*\\*) `);

/** The paths in a value that lists them. A space parts them only after a folder, since a name may hold one. */
export function splitPaths(list: string): string[] {
  return list
    .replace(/^\s*#.*|^\s*- /gm, '')
    .split(PATH_BREAK)
    .map((path) => unquoted(path.trim()))
    .filter(Boolean);
}

function unquoted(path: string): string {
  return path.replace(/^["“‘'`]|["”’'`]$/g, '');
}

/** A leading slash stays where it is all that ties the path to the root. */
export function normalisePath(path: string): string {
  return path
    .replace(/\\(?=[\w*])|\\$/g, '/')
    .replace(/^\.?\/(.*)/, (_, rest: string) => (rest.includes('/') ? rest : `/${rest}`));
}

type Matcher = (path: string) => boolean;

/** For grants. A folder covers what is in it, and a glob with no slash applies at any depth. */
export function pathMatcher(patterns: readonly string[]): Matcher {
  const paths = patterns.map((pattern) => normalisePath(pattern).replace(/\/+$/, ''));
  const literals = paths.map((path) => path.replace(/^\//, '')).filter(Boolean);
  const globs = paths
    .map((path) => (path.includes('*') && !path.includes('/') ? `**/${path}` : path.replace(/^\//, '')))
    .filter(Boolean)
    .flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(globs, { dot: true, nonegate: true, flags: 's' });
  return (path) => literals.some((literal) => `${path}/`.startsWith(`${literal}/`)) || matches(path);
}

/** For protections. As `pathMatcher`, but any name with no slash applies at any depth, as in `.gitignore`. */
export function protectionMatcher(patterns: readonly string[]): Matcher {
  const matchesPath = pathMatcher(patterns);
  const matchesName = pathMatcher(patterns.filter((pattern) => !normalisePath(pattern).includes('/')));
  return (path) => matchesPath(path) || path.split('/').some((name) => matchesName(name));
}
