import { type Contract, parseContract, type Story } from '../../../../goal/contract/contract.ts';
import { takeBase } from '../../../../goal/contract/directives.ts';
import { labelsIn } from '../../../../goal/contract/labels.ts';
import { MOST_STEPS } from '../../../../goal/state/steps.ts';
import { InputError } from '../../../../lib/errors/errors.ts';
import { mark, visibleText } from '../../../../lib/text/markdown.ts';
import { readChecklist, tickBoxes, withoutFrontMatter } from './checklist.ts';
import { markPassing, prdContract } from './prd.ts';
import { isPrd } from './progress-file.ts';

/** The contract in a file of the repository: Markdown, or a `prd.json`. `read` is given the base that `addition` names. */
export async function followedContract(
  file: string,
  addition: string,
  read: (path: string, base?: string) => Promise<string | undefined>,
): Promise<Contract> {
  if (file === '' || file.split('/').includes('..'))
    throw new InputError('Name a file of the repository, such as `docs/plan.md` or `prd.json`.');
  const source = await read(file, takeBase(mark(addition)).base);
  if (source === undefined) {
    const hint = isPrd(file) ? " Ralph's own `.gitignore` lists `prd.json`, so it may need `git add -f`." : '';
    throw new InputError(
      `\`${file}\` is not on the base branch. Check its letter case, and that it is committed and not ignored.${hint}`,
    );
  }
  if (isPrd(file)) return withinLimit(prdContract(file, source, addition));
  const { heading = '', stories: grouped } = readChecklist(source);
  // A heading such as "Objective" opens a section, and names nothing.
  const title = labelsIn(`# ${heading}`)[0]?.name ? undefined : heading;
  const contract = parseContract({
    text: visibleText(withoutFrontMatter(source)),
    title,
    trusted: true,
    file,
    addition,
  });
  const stories = contract.parallel ? readChecklist(source, true).stories : grouped;
  return stories.length > 0 ? withinLimit({ ...contract, stories }) : contract;
}

function withinLimit(contract: Contract): Contract {
  const { length } = contract.stories?.filter(({ passes }) => !passes) ?? [];
  if (contract.parallel && length > MOST_STEPS)
    throw new InputError(
      `\`${contract.file}\` has ${length} open tasks, and a parallel goal can have ${MOST_STEPS}. Split the file, or leave \`Parallel:\` out.`,
    );
  return contract;
}

/** The followed file with these stories marked as done. A file that people have made unreadable stays as it is. */
export function markDone(file: string, source: string, stories: readonly Story[]): string {
  try {
    return isPrd(file) ? markPassing(file, source, stories) : tickBoxes(source, stories);
  } catch (error) {
    if (error instanceof InputError) return source;
    throw error;
  }
}
