import { closest, distance } from 'fastest-levenshtein';

export function nearest(word: string, candidates: readonly string[]): string {
  return closest(word.toLowerCase(), candidates);
}

/** The candidate that `word` misspells by one letter, or by swapping letters. */
export function misspelt(word: string, candidates: readonly string[]): string | undefined {
  const letters = (text: string): string => text.split('').sort().join('');
  return candidates.find((candidate) => distance(word, candidate) === 1 || letters(word) === letters(candidate));
}
