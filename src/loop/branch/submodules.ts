import { OBJECT_ID, rawPath } from '../../git/git.ts';
import type { Edit } from '../../git/repository.ts';
import { type LeftOut, LONGEST_PATCH } from '../../goal/state/left-out.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { Snapshot } from '../../sandbox/tree/work-tree.ts';
import type { BranchRun } from './work.ts';

const GITLINK = '160000';

/** Prints six fields for each submodule in the checkout's own index, in the order of `Submodule`. */
const LIST = `
git ls-files -s -z | while IFS= read -r -d '' entry; do
  [[ $entry = ${GITLINK}* ]] || continue
  path=\${entry#*$'\\t'}; read -r _ staged _ <<< "$entry"
  inside() { [ -e "$path/.git" ] && git -C "$path" "$@" 2>/dev/null; }
  own=$(inside rev-list -1 --ignore-missing HEAD --not --remotes --tags FETCH_HEAD)
  from=HEAD; [ -z "$own" ] || from=$staged
  printf '%s\\0' "$path" "$staged" "$(inside rev-parse HEAD)" "$own" "$(inside status --porcelain)"
  inside diff --no-ext-diff --src-prefix="a/$path/" --dst-prefix="b/$path/" "$from" --; printf '\\0'
done`;

interface Submodule {
  /** The commit in the index. */
  staged: string;
  /** The commit that is checked out, if the submodule is initialised. */
  head: string;
  /** `head` is on no ref that came from its server. */
  isUnpublished: boolean;
  status: string;
  /** How the files differ from `head`, or from the staged commit if the head cannot be committed. */
  diff: string;
}

export type Submodules = ReadonlyMap<string, Submodule>;

type CheckoutRun = BranchRun & { checkout: SandboxedCheckout };

/** Goalkeeper's own git never enters a nested repository, so the checkout's git is asked. The worker can forge the answer. */
export async function readSubmodules({ checkout }: CheckoutRun): Promise<Submodules> {
  if (!checkout.workTree.has('.gitmodules')) return new Map();
  const { output } = await checkout.run(LIST, { seconds: 20 });
  const fields = output.split('\0');
  const found = new Map<string, Submodule>();
  for (let at = 0; at + 6 < fields.length; at += 6) {
    const [path = '', staged = '', head = '', own = '', status = '', diff = ''] = fields.slice(at, at + 6);
    if (OBJECT_ID.test(staged)) found.set(path, { staged, head, isUnpublished: own !== '', status, diff });
  }
  return found;
}

/** The snapshot with the submodules that the turn moved, added or removed. `before` is how they stood when it began. */
export async function applySubmodules(session: CheckoutRun, snapshot: Snapshot, before: Submodules): Promise<Snapshot> {
  const now = await readSubmodules(session);
  const edits: Edit[] = [];
  const inside: LeftOut[] = [];
  for (const [path, { staged, head, isUnpublished, status, diff }] of now) {
    const earlier = before.get(path);
    const hasMoved = OBJECT_ID.test(head) && head !== (earlier?.head || earlier?.staged);
    const id = hasMoved ? head : staged;
    const hasOwnCommit = hasMoved && isUnpublished;
    if (!hasOwnCommit && id !== earlier?.staged) edits.push({ rawPath: rawPath(path), entry: { mode: GITLINK, id } });
    if (hasOwnCommit || (status !== '' && status !== earlier?.status)) {
      const why = 'it is a submodule, whose files belong to another repository';
      if (diff.length > LONGEST_PATCH)
        inside.push({ path, why: `${why}, and its patch is over ${LONGEST_PATCH / 1000} KB` });
      else inside.push({ path, why, diff: diff || undefined });
    }
  }
  for (const path of before.keys())
    if (!now.has(path) && !session.checkout.workTree.has(path)) edits.push({ rawPath: rawPath(path) });
  if (edits.length + inside.length === 0) return snapshot;
  return {
    ...snapshot,
    tree: await session.repository.edit(snapshot.tree, edits),
    leftOut: [...snapshot.leftOut.filter(({ path }) => !now.has(path.replace(/\/$/, ''))), ...inside],
  };
}
