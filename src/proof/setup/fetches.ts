import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LFS_STORE } from '../../git/lfs.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { clip, listSome } from '../../lib/text/clip.ts';
import { quote } from '../../lib/text/shell.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { CheckRunner } from '../checks/check-runner.ts';

/** Without this, git in a checkout fails on every pointer whose content it cannot download. */
const KEEP_POINTERS = 'git config lfs.skipDownloadErrors true';
/** The index is read anew, since it has the sizes of the pointers. */
const USE_STORE = `git config lfs.url "$STORE"; git lfs install --local --skip-repo; git read-tree HEAD; git reset -q`;

/** Puts the files of Git LFS in place of their pointers, unless CI leaves those. Returns notes on what is missing. */
export async function provideLfs(
  checkout: SandboxedCheckout,
  { workspace: { mirrors }, recipe, trusted, limits }: CheckRunner,
): Promise<string[]> {
  if (!checkout.head || !(await mirrors?.usesLfs(trusted.commit))) return [];
  await checkout.run(KEEP_POINTERS, { ...limits, isOwn: true });
  if (recipe.fetches?.lfs === false) return [];
  const complaint = await mirrors?.lfs(trusted.commit, checkout.head.commit, limits.signal);
  if (complaint?.includes('is not a git command'))
    return ['`git-lfs` is not installed, so the files in Git LFS are only pointers.'];
  await checkout.workTree.useLfs();
  const env = { STORE: pathToFileURL(join(checkout.inside.objects, LFS_STORE)).href };
  await checkout.run(USE_STORE, { ...limits, env, isOwn: true });
  return complaint ? [`Some files in Git LFS are only pointers: ${clip(complaint.replace(/\s+/g, ' '), 300)}`] : [];
}

interface SubmoduleSetup {
  /** What goes before the recipe's `setup`. As a part of that, it takes the trusted code's commits beside `setup-env`. */
  setup: Recipe['setup'];
  paths: string[];
}

/** Git takes a submodule from its mirror if it has one, and else from its server, with no token. */
export async function submoduleSetup(
  checkout: SandboxedCheckout,
  { workspace, recipe, trusted, limits }: CheckRunner,
): Promise<SubmoduleSetup> {
  if (!workspace.mirrors || recipe.fetches?.submodules === false || !checkout.workTree.has('.gitmodules'))
    return { setup: [], paths: [] };
  const { paths, mirrors, isIncomplete } = await workspace.mirrors.submodules(trusted.commit, limits.signal);
  const settings = [
    'lfs.skipDownloadErrors=true',
    ...(mirrors.size > 0 ? ['protocol.file.allow=always'] : []),
    ...[...mirrors].map(([address, name]) => `url.${join(checkout.inside.objects, name)}.insteadOf=${address}`),
  ];
  const update = `git ${settings.map((setting) => `-c ${quote(setting)}`).join(' ')} submodule update --init --recursive`;
  // Git gives up on all submodules when one fails.
  const whatCanBeHad = `for path in ${[...paths, '.'].map((path) => quote(path)).join(' ')}; do ${update} -- "$path" || true; done`;
  const command = recipe.fetches?.submodules && !isIncomplete ? update : whatCanBeHad;
  return { setup: [{ command, from: '.gitmodules' }], paths };
}

function emptyAmong({ workTree }: SandboxedCheckout, paths: readonly string[]): string[] {
  return paths.filter((path) => workTree.has(path) && !workTree.has(`${path}/.git`));
}

/** Whether `setup` could not clone a submodule that CI has. A fork's run is not meant to get a private one. */
export async function lacksSubmodule(
  checkout: SandboxedCheckout,
  { workspace: { mirrors, isForFork }, recipe, trusted, limits }: CheckRunner,
): Promise<boolean> {
  if (!mirrors || isForFork || !recipe.fetches?.submodules) return false;
  return emptyAmong(checkout, (await mirrors.submodules(trusted.commit, limits.signal)).paths).length > 0;
}

export function missingSubmoduleNotes(checkout: SandboxedCheckout, paths: readonly string[]): string[] {
  const empty = emptyAmong(checkout, paths);
  const advice =
    'A private one needs a `github-token` that can read it, or in a terminal `git submodule update --init`.';
  return empty.length > 0 ? [`These submodules could not be fetched: ${listSome(empty)}. ${advice}`] : [];
}
