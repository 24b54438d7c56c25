import { appendFileSync, createReadStream, createWriteStream, mkdirSync, writeFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** A page that grows on disk, so that memory does not, and that a killed run leaves readable. */
export class GrowingFile {
  readonly path: string;
  bytes = 0;
  readonly #start: string;

  constructor(path: string, start: string) {
    this.path = path;
    this.#start = start;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, start);
  }

  append(text: string): void {
    appendFileSync(this.path, text);
    this.bytes += Buffer.byteLength(text);
  }

  /** Puts what is known only at the end before all that was appended. */
  async insertFirst(text: string): Promise<void> {
    const whole = `${this.path}.part`;
    await writeFile(whole, this.#start + text);
    await pipeline(
      createReadStream(this.path, { start: Buffer.byteLength(this.#start) }),
      createWriteStream(whole, { flags: 'a' }),
    );
    await rename(whole, this.path);
  }
}
