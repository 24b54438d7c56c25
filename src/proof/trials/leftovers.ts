import { collect, GENERATED_FOLDERS, matcher } from '../../ecosystems/rules.ts';
import type { Traces } from '../../sandbox/restore-point.ts';
import { isCode } from '../file-kinds.ts';

const DOWNLOADS = ['.cache', ...collect(({ environment }) => environment?.caches)].map((path) => `home/${path}/`);
const isRunnerCache = matcher(({ environment }) => environment?.runnerCaches);

/** What a run left that may change what another test sees. Runners' own caches do not. */
export function leftoversIn({ added, altered }: Traces): string[] {
  const isCache = (path: string): boolean =>
    isRunnerCache(path) ||
    DOWNLOADS.some((folder) => `${path}/`.startsWith(folder) || folder.startsWith(`${path}/`)) ||
    (path.startsWith('repo/') && path.split('/').some((part) => GENERATED_FOLDERS.includes(part)));
  const isShadow = (path: string): boolean => isCode(path) && /\/(?:node_modules|site-packages)\//.test(path);
  return [...altered, ...added.filter((path) => !isCache(path) || isShadow(path))];
}
