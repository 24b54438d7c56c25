import { mark } from './markdown.ts';

/** The issues of the repository `owner/name` that the text names, as GitHub would link them: never inside code. */
export function issuesNamedIn(text: string, repository?: string): number[] {
  const own = repository ? RegExp.escape(repository) : '(?!)';
  const reference = new RegExp(
    `(?:(?<![\\w/&.-])(?:(?:${own})?#|gh-)|https?://[^\\s/]+/${own}/(?:issues|pull)/)([1-9]\\d{0,8})(?![a-z\\d_])`,
    'gi',
  );
  const numbers = [...mark(text).prose.normalize('NFKC').matchAll(reference)].map(([, digits]) => Number(digits));
  return [...new Set(numbers)];
}

/** The issues that follow one of GitHub's closing words, as in "Fixes #12". */
export function issuesClosedBy(text: string, repository?: string): number[] {
  const closings = mark(text).prose.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(\S+)/gi);
  return issuesNamedIn([...closings].map(([, reference]) => reference).join(' '), repository);
}

/** The workflow runs of the repository that the text links to. */
export function runsNamedIn(text: string, repository: string): number[] {
  const link = new RegExp(`https?://[^\\s/]+/${RegExp.escape(repository)}/actions/runs/(\\d{1,15})`, 'gi');
  return [...new Set([...mark(text).prose.matchAll(link)].map(([, digits]) => Number(digits)))];
}

/** The posts that the text links to, as in `comment 12`, `review 13` and `line comment 14`. */
export function postsNamedIn(text: string): string[] {
  const links = mark(text).prose.matchAll(/#(?:(issuecomment-)|(pullrequestreview-)|discussion_r|r)(\d+)/g);
  return [...links].map(
    ([, comment, review, id]) => `${comment ? 'comment' : review ? 'review' : 'line comment'} ${id}`,
  );
}
