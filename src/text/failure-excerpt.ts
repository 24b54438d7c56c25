import { clipMiddle } from './clip.ts';

const EXCERPT = 4000;
const FAILURE =
  /^[ \t]*(?:not ok |✖ failing tests|● (?!Console)|--- FAIL|FAIL\b|=+ (?:FAILURES|ERRORS) =|failures:|\d+ failing|\[ERROR\]|error(?:\[\w+\])?:)/m;
/** Lines that cost tokens and explain nothing: stack frames inside the runtime, timings, npm's echo. A long line is not searched. */
const NOISE =
  /^(?=.{1,400}\n)[ \t]*(?:(?:at )?(?:async )?(?:[\w.<> []+\]? \()?(?:node:|\S*node_modules\/)\S+:\d+:\d+\)?|duration_ms.*|[ℹ#] (?:duration_ms|suites|cancelled 0|skipped 0|todo 0).*|> \S+@\S+ \S+)\n/gm;

/** From the first failure on, so that a long list of passing tests does not crowd it out. */
export function excerptOf(output: string): string {
  const text = output
    .slice(0, 2_000_000)
    .concat(output.slice(2_000_000).slice(-EXCERPT))
    .replace(NOISE, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  const start = text.length > EXCERPT ? Math.max(0, text.search(FAILURE) - 300) : 0;
  return clipMiddle(text.slice(Math.min(start, Math.max(0, text.length - EXCERPT))), EXCERPT);
}
