import { posix } from 'node:path';
import { inline } from '../../../lib/markdown/escape.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode, isLockFile, isTestFile } from '../../file-kinds.ts';
import type { Gate } from '../gate.ts';

const ADVICE = 'Delete each one that the goal does not need. Then claim complete again; you are asked only once.';

/** No new file looks like a leftover of the work. One that does is a question, and never fails the proof. */
export const strayFilesGate: Gate = {
  id: 'stray_files',
  title: 'Stray files',
  appliesTo: async (candidate) => (await strayFiles(candidate)).length > 0,
  async run(candidate) {
    const note = `These new files look like a copy or a rival of one beside them: ${listSome(await strayFiles(candidate))}.`;
    return { outcome: 'skipped', note, advice: ADVICE };
  },
  render: ({ note }) => ({ gaps: [inline(note, 2500)] }),
};

/** New files that double one which was in their folder and still is, and that the goal does not name. */
async function strayFiles(candidate: Candidate): Promise<string[]> {
  const { repository, baseline, change } = candidate;
  const changes = await candidate.changes();
  const added = changes.filter(({ path, before }) => !before && !change.intent.includes(posix.basename(path)));
  if (added.length === 0) return [];
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const kept = (await repository.files(baseline.commit)).filter((path) => !removed.has(path));
  const folders = Map.groupBy(kept, (path) => posix.dirname(path));
  const endings = new Set(kept.map((path) => posix.extname(path)));
  const edited = Map.groupBy(changes, ({ before, after }) => after && before?.id);
  const locks = (path: string): boolean => isLockFile(path) && /lock/.test(posix.basename(path));

  return added
    .filter(({ path, after }) => {
      const beside = folders.get(posix.dirname(path)) ?? [];
      const hasOddEnding = !endings.has(posix.extname(path)) && !isCode(path) && !isTestFile(posix.basename(path));
      const extendsName = (other: string): boolean => posix.extname(other) !== '' && path.startsWith(other);
      const isOldVersion = edited.get(after?.id)?.some((other) => beside.includes(other.path));
      return (hasOddEnding && beside.some(extendsName)) || isOldVersion || (locks(path) && beside.some(locks));
    })
    .map(({ path }) => path);
}
