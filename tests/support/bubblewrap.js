import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setUpBubblewrap } from '../../src/sandbox/bubblewrap-setup.ts';

/** Puts a working `bwrap` on PATH, by the product's own means. Returns why not, if it cannot be had. */
export async function provideBubblewrap(folder) {
  try {
    const { program } = await setUpBubblewrap(process.env, folder);
    if (!program.startsWith(folder)) return undefined;
    mkdirSync(join(folder, 'path'));
    symlinkSync(program, join(folder, 'path/bwrap'));
    process.env.PATH += delimiter + join(folder, 'path');
    return undefined;
  } catch (error) {
    return error.message.replace(/ With `sandbox: off`.*/s, '');
  }
}
