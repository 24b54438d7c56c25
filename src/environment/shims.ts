import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { collect } from '../ecosystems/rules.ts';
import { quote } from '../lib/text/shell.ts';

const SHIMS = collect(({ environment }) => environment?.shims);

/** The programs on a PATH that need a shim. */
export function shimmedOn(path = ''): string[] {
  const folders = path.split(delimiter);
  return SHIMS.map(({ when }) => when).filter((name) => folders.some((folder) => existsSync(join(folder, name))));
}

/** Writes the shims of the `available` programs to `folder`, which commands see as `inside.shims` and cannot change. */
export async function writeShims(
  folder: string,
  inside: { shims: string; home: string },
  available: readonly string[],
): Promise<void> {
  const opening = [
    '#!/usr/bin/env bash',
    `home=${quote(inside.home)} shims=${quote(inside.shims)} name=\${0##*/}`,
    'outer=:$PATH:; outer=${outer//":$shims:"/:}; outer=${outer#:}; outer=${outer%:}',
    'real() { PATH=$outer command -v "$1" || { echo "$1: command not found" >&2; return 127; }; }',
  ].join('\n');
  const files = SHIMS.filter(({ when }) => available.includes(when)).flatMap(({ programs, script }) =>
    programs.map((name) => writeFile(join(folder, name), `${opening}${script}\n`, { mode: 0o755 })),
  );
  await Promise.all(files);
}
