import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxedCheckout } from './checkout.ts';

const PROBE = '.goalkeeper-probe';
const SET_BACK = `xargs -0 touch -a -c -h -t 200001010000 --
cd "$TMPDIR"; echo > ${PROBE}; touch -a -t 200001010000 ${PROBE}; cat ${PROBE}`;

/**
 * Starts to watch some files and folders of a checkout, by setting their access times back. The result gives those that
 * have been read since. On a file system that keeps no access times, that is all of them.
 */
export async function watchReads(checkout: SandboxedCheckout, paths: readonly string[]): Promise<() => Set<string>> {
  const input = ['.', ...paths].map((path) => `./${path}\0`).join('');
  const { exitCode } = await checkout.run(SET_BACK, { input, seconds: 60, strict: true, isOwn: true });
  const wasRead = (path: string): boolean => {
    try {
      return lstatSync(path).atime.getFullYear() > 2000;
    } catch {
      return false;
    }
  };
  const works = exitCode === 0 && wasRead(join(checkout.folders.temp, PROBE));
  return () => new Set(paths.filter((path) => !works || wasRead(join(checkout.folders.checkout, path))));
}
