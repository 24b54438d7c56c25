import { isUtf8 } from 'node:buffer';
import { InputError } from '../errors/errors.ts';

const LARGEST_FILE = 256 * 1024;

/** The text of a followed file or of `goal.yml`. The size is checked before any byte is read. */
export async function textOfFile(
  path: string,
  size: number,
  read: () => Uint8Array | Promise<Uint8Array>,
): Promise<string> {
  if (size > LARGEST_FILE)
    throw new InputError(`\`${path}\` has ${Math.ceil(size / 1024)} KB, and the limit is 256 KB.`);
  const bytes = await read();
  if (!isUtf8(bytes)) throw new InputError(`\`${path}\` is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
