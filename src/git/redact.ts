import { MASK, type Secrets } from '../lib/text/secrets.ts';
import type { Edit, FileChange, Repository } from './repository.ts';

/** `tree` with known secrets blanked out of what changed since `base`, and the files that held one. */
export async function redact(
  repository: Repository,
  base: string,
  tree: string,
  secrets: Secrets,
): Promise<{ tree: string; paths: string[] }> {
  const edits: (Edit & FileChange)[] = [];
  const written = (await repository.changes(base, tree)).filter(({ after }) => after && after.mode !== '160000');
  const search = (within: string, values: readonly string[]): Promise<string> =>
    repository.git(['grep', '-c', '-F', '-f', '-', within], { input: values.join('\n'), accept: [1] });
  if (secrets.values.length === 0 || written.length === 0) return { tree, paths: [] };

  // One flat tree of the written blobs lets a single search cover them all, link targets included.
  const flat = await repository.writeFolder(written.map(({ after }, index) => [`${index}`, after?.id ?? '']));
  const hits = await search(flat, secrets.values);
  const suspects = new Set([...hits.matchAll(/:(\d+):\d+$/gm)].map((match) => Number(match[1])));
  for (const [index, change] of written.entries()) {
    if (secrets.mask(change.path) !== change.path && !change.before) edits.push({ ...change, entry: undefined });
    else if (change.after && suspects.has(index)) {
      const content = (await repository.bytes(['cat-file', 'blob', change.after.id])).toString('latin1');
      let masked = content;
      for (const secret of secrets.values) {
        const bytes = Buffer.from(secret).toString('latin1');
        // A passed variable may hold an ordinary word. What the repository already shows is no secret.
        if (masked.includes(bytes) && !(await search(base, [secret]))) masked = masked.replaceAll(bytes, MASK);
      }
      if (masked === content) continue;
      edits.push({
        ...change,
        entry: { ...change.after, id: await repository.writeBlob(Buffer.from(masked, 'latin1')) },
      });
    }
  }
  return { tree: await repository.edit(tree, edits), paths: edits.map(({ path }) => secrets.mask(path)) };
}
