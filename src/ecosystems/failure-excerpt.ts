import { clipMiddle } from '../lib/text/clip.ts';
import { alternatives } from './rules.ts';

const EXCERPT = 4000;
const FAILURE = new RegExp(`^[ \\t]*${alternatives(({ output }) => output?.failureStart)}`, 'm');
/** A long line is not searched. */
const NOISE = new RegExp(`^(?=.{1,400}\\n)[ \\t]*${alternatives(({ output }) => output?.noise)}\\n`, 'gm');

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
