import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { collect } from '../ecosystems/rules.ts';
import { type Environment, isPathVariable, toolVariables } from '../environment/variables.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix', '/snap', '/sys'];
/** Dot folders of the home that hold a toolchain. Any other may hold a login, so only its `bin` is shown. */
const VERSION_MANAGERS = ['.asdf', '.ghcup', ...collect(({ environment }) => environment?.versionManagers)];
const CREDENTIALS = [
  '.git',
  '.netrc',
  '.env',
  '.git-credentials',
  'credentials',
  ...collect(({ environment }) => environment?.credentials),
];

export interface HostView {
  /** Arguments for bubblewrap, parents before children. */
  mounts: string[];
  /** Empty folders laid over private ones, to be made read-only once all is mounted. */
  covers: string[];
  /** The host's paths that a sandbox can read. */
  shown: string[];
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder.replace(/\/$/, '')}/`);
}

/**
 * What a sandbox sees of the host: the system and the toolchains, read-only. The rest is absent, not merely denied.
 * Not even a toolchain is shown from inside `withheld`.
 */
export function hostView(host: Environment, ownFolder: string, withheld?: string): HostView {
  const hidden = privateFolders(host, ownFolder);
  const system = SYSTEM.filter(existsSync);
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const toolchains = toolchainPaths(host, hidden).filter(
    (path) => !withheld || !isWithin(realpathSync(path), withheld),
  );
  const shown = [...system.filter((path) => !links.includes(path)), ...toolchains];
  const masked = [...hidden, ...credentialsIn(toolchains), ...unreadableByOthers('/etc', 3)];
  const candidates = [...shown.map((path) => ({ path, show: true })), ...masked.map((path) => ({ path, show: false }))];
  candidates.sort((a, b) => a.path.length - b.path.length);

  const applied: typeof candidates = links.map((path) => ({ path, show: true }));
  const view: HostView = {
    mounts: links.flatMap((path) => ['--symlink', readlinkSync(path), path]),
    covers: [],
    shown: [],
  };
  for (const entry of candidates) {
    const { path, show } = entry;
    const isShown = applied.findLast((outer) => isWithin(path, outer.path))?.show ?? false;
    if (show === isShown) continue;
    applied.push(entry);
    if (show) {
      view.shown.push(path);
      view.mounts.push('--ro-bind', path, path);
    } else if (statSync(path).isDirectory()) {
      view.covers.push(path);
      view.mounts.push('--tmpfs', path);
    } else {
      // A hidden file reads as empty. Git gives up on a configuration file that it may not open.
      view.mounts.push('--dev-bind', '/dev/null', path);
    }
  }
  return view;
}

function privateFolders(host: Environment, ownFolder: string): string[] {
  const runner = host.RUNNER_TEMP && resolve(host.RUNNER_TEMP, '../..');
  const folders = [
    ownFolder,
    '/tmp',
    '/run',
    host.HOME,
    host.RUNNER_TEMP,
    host.RUNNER_WORKSPACE,
    host.GITHUB_WORKSPACE,
    host.GITHUB_ENV && dirname(host.GITHUB_ENV),
    // A self-hosted runner keeps its own key beside its work folder.
    runner && existsSync(join(runner, '.runner')) ? runner : undefined,
  ];
  return folders
    .flatMap((path) => (path && existsSync(path) ? [resolve(path), realpathSync(path)] : []))
    .filter((path) => path !== '/' && !SYSTEM.includes(path));
}

function toolchainPaths(host: Environment, hidden: readonly string[]): string[] {
  const existing = (list = ''): string[] =>
    list
      .split(delimiter)
      .filter((path) => isAbsolute(path) && existsSync(path))
      .map((path) => resolve(path));
  const isSafe = (path: string): boolean => !hidden.some((folder) => isWithin(folder, path));
  const installation = (folder: string): string[] => {
    const parent = dirname(folder);
    if (!/^(?:\.?bin|sbin|shims|condabin)$/.test(basename(folder))) return [folder];
    const mayHoldLogin = basename(parent).startsWith('.') && !VERSION_MANAGERS.includes(basename(parent));
    return isSafe(parent) && !mayHoldLogin ? [parent] : [folder, ...existing(join(parent, 'lib'))];
  };
  const onPath = existing(host.PATH).filter((folder) => statSync(folder).isDirectory());
  const named = Object.entries(toolVariables(host)).flatMap(([name, value]) =>
    isPathVariable(name) ? existing(value) : [],
  );
  const paths = [...[...onPath, ...onPath.flatMap(linkedFolders)].flatMap(installation), ...named];
  // The resolver's file is often a link into /run.
  const resolver = existing('/etc/resolv.conf').map((path) => realpathSync(path));
  return [...new Set([...paths, ...resolver])].filter((path) => isSafe(path) && isSafe(realpathSync(path)));
}

/** Where the links in a folder of programs lead, as with pipx or a linked `node`. */
function linkedFolders(folder: string): string[] {
  if (/^(?:\/usr)?\/s?bin$/.test(folder) || folder.endsWith('/node_modules/.bin')) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
    .map((entry) => dirname(realpathSync(join(folder, entry.name))))
    .filter((target) => basename(target) === 'bin');
}

function credentialsIn(folders: readonly string[]): string[] {
  return folders
    .filter((folder) => statSync(folder).isDirectory())
    .flatMap((folder) => CREDENTIALS.map((name) => join(folder, name)))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === false);
}

/** Root owns `/etc/shadow` and the host's keys, so it could read them with no privilege at all. */
function unreadableByOthers(folder: string, depth: number): string[] {
  if (process.getuid?.() !== 0 || depth === 0) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = `${folder}/${entry.name}`;
    const { mode, size } = lstatSync(path);
    if ((mode & 0o004) === 0 || path === '/etc/gitconfig') return size > 0 ? [path] : [];
    return entry.isDirectory() ? unreadableByOthers(path, depth - 1) : [];
  });
}
