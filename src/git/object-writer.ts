import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';

/** Stores a loose object, and returns its id. A run writes many small ones, and starting git costs far more than this. */
export function writeObject(
  gitFolder: string,
  format: string,
  type: 'blob' | 'tree' | 'commit',
  content: string | Uint8Array,
): string {
  const object = Buffer.concat([Buffer.from(`${type} ${Buffer.byteLength(content)}\0`), Buffer.from(content)]);
  const id = createHash(format).update(object).digest('hex');
  const folder = join(gitFolder, 'objects', id.slice(0, 2));
  const path = join(folder, id.slice(2));
  if (existsSync(path)) return id;
  // Git may be reading the same object, so the file appears whole.
  const unfinished = join(folder, `tmp_obj_${randomUUID()}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(unfinished, deflateSync(object, { level: 1 }));
  renameSync(unfinished, path);
  return id;
}
