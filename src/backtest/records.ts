import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type * as z from 'zod';

/** One JSON file for each commit, in a folder named after all that the records depend on. */
export class Records<Schema extends z.ZodType> {
  readonly folder: string;
  readonly #schema: Schema;

  constructor(parent: string, dependsOn: unknown, schema: Schema) {
    this.folder = join(parent, hash('sha256', JSON.stringify(dependsOn)).slice(0, 12));
    this.#schema = schema;
  }

  async get(commit: string): Promise<z.output<Schema> | undefined> {
    const path = join(this.folder, `${commit}.json`);
    return existsSync(path) ? this.#schema.parse(JSON.parse(await readFile(path, 'utf8'))) : undefined;
  }

  async set(commit: string, record: z.input<Schema>): Promise<void> {
    const path = join(this.folder, `${commit}.json`);
    await mkdir(this.folder, { recursive: true });
    // A process that dies must not leave half a file.
    await writeFile(`${path}.new`, JSON.stringify(record));
    await rename(`${path}.new`, path);
  }
}
