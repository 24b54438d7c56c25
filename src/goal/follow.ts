import { isUtf8 } from 'node:buffer';
import { type Contract, parseContract } from './contract.ts';
import { InputError } from './errors.ts';
import { visibleText } from './markup.ts';
import { prdContract } from './prd.ts';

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

/** The contract in a file of the repository: Markdown, or Ralph's `prd.json`. */
export async function followedContract(
  file: string,
  addition: string,
  read: (path: string) => Promise<string | undefined>,
): Promise<Contract> {
  if (file === '' || file.split('/').includes('..'))
    throw new InputError('Name a file of the repository, such as `docs/plan.md` or `prd.json`.');
  const isJson = /\.json$/i.test(file);
  const source = await read(file);
  if (source === undefined) {
    const hint = isJson ? " Ralph's own `.gitignore` lists `prd.json`, so it may need `git add -f`." : '';
    throw new InputError(
      `\`${file}\` is not on the base branch. Check its letter case, and that it is committed and not ignored.${hint}`,
    );
  }
  return isJson
    ? prdContract(file, source, addition)
    : parseContract({ text: visibleText(source), trusted: true, file, addition });
}
