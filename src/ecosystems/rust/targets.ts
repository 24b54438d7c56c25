import { posix } from 'node:path';
import { isWithin } from '../../lib/text/arguments.ts';
import { readToml } from '../convention-rules.ts';
import type { Project } from '../project.ts';

export interface Target {
  manifest: string;
  packageName: string;
  /** The options of `cargo test` that run the target. A module may belong to both a library and a program. */
  flags: string[][];
}

interface DeclaredTarget {
  name?: string;
  path?: string;
  test?: boolean;
}

interface Manifest {
  package?: { name?: string; autotests?: boolean };
  lib?: DeclaredTarget;
  bin?: DeclaredTarget[];
  test?: DeclaredTarget[];
}

const HAS_TESTS = /#\[(?:\w+::)*(?:\w*test|test_case)\b/;

/** The target whose tests a file holds, or `undefined` if it holds none. */
export async function targetOf(path: string, project: Project): Promise<Target | 'unknown' | undefined> {
  const [manifest] = project.files
    .filter((file) => posix.basename(file) === 'Cargo.toml' && isWithin(path, posix.dirname(file)))
    .sort((one, other) => other.length - one.length);
  if (!manifest || !HAS_TESTS.test(await project.read(path))) return undefined;
  const folder = posix.dirname(manifest);
  const declared = readToml(await project.read(manifest)) as Manifest;
  const packageName = declared.package?.name;
  if (typeof packageName !== 'string') return 'unknown';
  const has = (file: string): boolean => project.has(posix.join(folder, file));
  const flags = flagsFor(posix.relative(`/${folder}`, `/${path}`), declared, has);
  return flags.length > 0 ? { manifest, packageName, flags } : 'unknown';
}

function flagsFor(path: string, { package: own, lib, bin = [], test = [] }: Manifest, has: Project['has']): string[][] {
  if (!Array.isArray(bin) || !Array.isArray(test)) return [];
  if ([lib, ...bin, ...test].some((target) => target?.test === false)) return [];
  const isAt = (target: DeclaredTarget): boolean => posix.normalize(String(target.path)) === path;
  const found = own?.autotests === false ? undefined : /^tests\/([^/]+)(?:\.rs|\/main\.rs)$/.exec(path)?.[1];
  const integration = test.find(isAt)?.name ?? found;
  if (integration) return [['--test', integration]];
  const program = bin.find(isAt)?.name ?? /^src\/bin\/([^/]+?)(?:\.rs$|\/)/.exec(path)?.[1];
  if (program) return [['--bin', program]];
  if (!path.startsWith('src/') || lib?.path?.startsWith('src/') === false) return [];
  const library = lib || has('src/lib.rs') ? [['--lib']] : [];
  const programs = bin.length > 0 || has('src/main.rs') ? [['--bins']] : [];
  return path === 'src/main.rs' ? programs : path === 'src/lib.rs' ? library : [...library, ...programs];
}
