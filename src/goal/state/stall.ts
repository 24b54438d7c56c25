import type { Stall } from './goal.ts';

/** Files that a worker keeps for itself. Writing them is no progress. */
export function isNote(path: string): boolean {
  return /(?:^|\/)(?:progress|scratch(?:pad)?|notes)\.(?:txt|md|log)$/i.test(path);
}

/** `tree` fingerprints the changes since the baseline, notes aside, and is empty while there are none. */
export function withTurnCounted(stall: Stall, tree: string, filesRead: readonly string[]): Stall {
  if (tree !== '' && !stall.trees.includes(tree)) return { turns: 0, trees: [...stall.trees, tree], files: [] };
  const known = new Set(stall.files);
  const newlyRead = stall.trees.length === 0 ? filesRead.filter((file) => !known.has(file)) : [];
  if (newlyRead.length > 0) return { ...stall, turns: 0, files: [...stall.files, ...new Set(newlyRead)] };
  return { ...stall, turns: stall.turns + 1 };
}

export function remedyFor({ turns }: Stall): 'none' | 'change_approach' | 'fresh_context' | 'pause' {
  return (['none', 'change_approach', 'fresh_context'] as const)[turns] ?? 'pause';
}
