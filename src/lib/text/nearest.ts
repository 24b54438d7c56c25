import { closest, distance } from 'fastest-levenshtein';

export function nearest(word: string, candidates: readonly string[]): string {
  const lower = word.toLowerCase();
  return candidates.find((candidate) => letters(candidate) === letters(lower)) ?? closest(lower, candidates);
}

/** The candidate that `word` misspells by one letter, or by swapping letters. */
export function misspelt(word: string, candidates: readonly string[]): string | undefined {
  return candidates.find((candidate) => distance(word, candidate) === 1 || letters(word) === letters(candidate));
}

function letters(text: string): string {
  return text.split('').sort().join('');
}
