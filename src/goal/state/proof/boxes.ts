import { visibleText } from '../../../lib/text/markdown.ts';

/** A line of a task list: what leads up to its box, the mark in the box, and its words. */
export const BOX = /^([ \t]*(?:[-*+]|\d{1,3}[.)]) +)\[([ xX])\] +(\S.*?)\s*$/;

const MOST_BOXES = 30;

/** The words of each box that the worker ticked in its description. Each is a claim for the verifier. */
export function tickedBoxes(description = ''): string[] {
  const lines = visibleText(description).split('\n');
  const boxes = lines.flatMap((line) => {
    const [, , mark, words] = BOX.exec(line) ?? [];
    return words && mark !== ' ' ? [words] : [];
  });
  return [...new Set(boxes)].slice(0, MOST_BOXES);
}
