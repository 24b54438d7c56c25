import { posix } from 'node:path';
import type { Restorer } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { collect } from '../ecosystems/rules.ts';

const RESTORERS = new Map(collect(({ files }) => Object.entries(files?.manifests ?? {})));

/** A file that holds both dependencies, which the worker may change, and the way tests run, which it may not. */
export function isManifest(path: string): boolean {
  return RESTORERS.has(posix.basename(path));
}

/** The worker's text with the baseline's runner settings in it. */
export function restoreManifest(path: string, before: string, after: string): string {
  try {
    return RESTORERS.get(posix.basename(path))?.(before, after) ?? after;
  } catch {
    // A file that does not parse runs nothing. If the baseline's is the broken one, fixing it is the goal.
    return after;
  }
}

/** How to put back the tests inside a source file, if its language keeps them there. */
export function inlineTestRestorer(path: string): Restorer | undefined {
  return ECOSYSTEMS.find(({ files }) => files?.extensions?.some((ending) => path.endsWith(ending)))?.files?.inlineTests;
}
