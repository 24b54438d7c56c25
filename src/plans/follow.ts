import { type Contract, parseContract } from '../contract/contract.ts';
import { InputError } from '../errors/errors.ts';
import { visibleText } from '../text/markdown.ts';
import { prdContract } from './prd.ts';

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
