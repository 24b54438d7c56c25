import type { Proof } from '../../goal/state/proof/evidence.ts';
import { code } from '../../lib/markdown/escape.ts';
import { type Block, table, titled } from '../../lib/markdown/layout.ts';
import { picturesIn } from '../../proof/gates/words.ts';
import type { Site } from './site.ts';

/** Only this form of address works in a private repository. Each picture is a link too, in case it does not load. */
export function pictureTables(proof: Proof | undefined, site: Site): Block {
  const { commit, pairs = [] } = picturesIn(proof) ?? {};
  const cell = (side: string, file: string | undefined): string => {
    const url = `${site.url}/blob/${commit}/${file}?raw=true`;
    return file ? `[![${side}](${url})](${url})` : 'No picture';
  };
  return titled(
    'What it looks like, on the old code and on the new',
    ...pairs.map(({ name, before, after }) =>
      table(
        [`Before: ${code(name, 60)}`, `After: ${code(name, 60)}`],
        [[cell('Before', before), cell('After', after)]],
      ),
    ),
  );
}
