import { clipMiddle } from '../lib/text/clip.ts';
import { alternatives } from './rules.ts';

const EXCERPT = 4000;
const FAILURE = new RegExp(`^[ \\t]*${alternatives(({ output }) => output?.failureStart)}`, 'm');
/** A long line is not searched. */
const NOISE = new RegExp(`^(?=.{1,400}\\n)[ \\t]*${alternatives(({ output }) => output?.noise)}\\n`, 'gm');
/** Testing Library prints the page after its error: every role, and then the markup, whole or cut off with `...`. */
const ROLES =
  /^[ \t]*Here are the (?:accessible|available) roles:\n(?:(?![ \t]*Here are).*\n){1,20000}?(?=[ \t]*Ignored nodes: )/gm;
const PAGE = /^([ \t]*)Ignored nodes: .*\n\1<.*\n(?:\1(?: {2}.*|>)\n){0,20000}(?:\1(?:<\/.*|.{0,20}\.\.\.)\n)?/gm;

/** From the first failure on, so that a long list of passing tests does not crowd it out. */
export function excerptOf(output: string): string {
  const text = output
    .slice(0, 2_000_000)
    .concat(output.slice(2_000_000).slice(-EXCERPT))
    .replace(ROLES, '')
    .replace(PAGE, '')
    .replace(NOISE, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  const start = text.length > EXCERPT ? Math.max(0, text.search(FAILURE) - 300) : 0;
  return clipMiddle(text.slice(Math.min(start, Math.max(0, text.length - EXCERPT))), EXCERPT);
}
