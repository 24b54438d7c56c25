import { hash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';

const AUTHOR = 'maintainer <maintainer@example.com> 1767225600 +0000';

/** Writes loose objects into a repository, for git to read, and starts no process. A tree is a map from paths to `{ mode, id }`. */
export class GitObjects {
  #folder;
  /** The content of each blob, and the files of each tree and commit, that were written here. */
  #written = new Map();

  constructor(repositoryFolder) {
    this.#folder = join(repositoryFolder, 'objects');
  }

  read(id) {
    if (!this.#written.has(id)) throw new Error(`${id} was written by git, so a plain checkout cannot hold it.`);
    return this.#written.get(id);
  }

  writeBlob(content) {
    const bytes = Buffer.from(content);
    return this.#write('blob', bytes, bytes);
  }

  writeTree(files) {
    // Git sorts a folder as if its name ended in a slash.
    const byName = Map.groupBy(files, ([path]) => /^[^/]+\/?/.exec(path)[0]);
    const names = [...byName.keys()].sort((a, b) => (a < b ? -1 : 1));
    const entries = names.flatMap((name) => {
      const inside = new Map(byName.get(name).map(([path, entry]) => [path.slice(name.length), entry]));
      const { mode, id } = name.endsWith('/') ? { mode: '40000', id: this.writeTree(inside) } : inside.get('');
      return [Buffer.from(`${mode} ${name.replace('/', '')}\0`), Buffer.from(id, 'hex')];
    });
    return this.#write('tree', Buffer.concat(entries), files);
  }

  writeCommit(tree, parents, message) {
    const header = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), `author ${AUTHOR}`, `committer ${AUTHOR}`];
    return this.#write('commit', Buffer.from(`${header.join('\n')}\n\n${message}`), this.read(tree));
  }

  #write(type, bytes, value) {
    const object = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
    const id = hash('sha1', object);
    const path = join(this.#folder, id.slice(0, 2), id.slice(2));
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, deflateSync(object));
    }
    this.#written.set(id, value);
    return id;
  }
}
