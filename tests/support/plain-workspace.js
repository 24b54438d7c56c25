// A workspace for tests that are about the gates. The product's own starts a dozen processes around each run of a check.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { commandEnvironment } from '../../src/environment/variables.ts';
import { GitError, rawFields, rawInput, rawPath, readablePath, WITHOUT_CONFIGURATION } from '../../src/git/git.ts';
import { Repository } from '../../src/git/repository.ts';
import { quote } from '../../src/lib/text/shell.ts';
import { runCommand } from '../../src/sandbox/shell.ts';
import { NEVER_COMMITTED } from '../../src/sandbox/tree/tree-index.ts';
import { GitObjects } from './git-objects.js';
import { scratchFolder, writeFiles } from './scratch.js';
import { runScript, scriptFor } from './shell.js';

/** Runs scripts with the variables of the product's git. */
function gitShell(cwd, repository) {
  const env = { ...WITHOUT_CONFIGURATION, PATH: process.env.PATH, GIT_DIR: repository.folder };
  return async (script, { input, accept = [] } = {}) => {
    const { exitCode, stdout, stderr } = await runScript(script, { cwd, env, input });
    if (exitCode === 0 || accept.includes(exitCode)) return stdout;
    throw new GitError(script, stderr);
  };
}

/**
 * The regular files of a commit in a folder, with a home and a temp folder. There is no sandbox and no `setup`. There is
 * no `.git` either, so a proof opens a new checkout where it would restore a used one.
 */
class PlainCheckout {
  setupEnv = {};
  services = { define() {}, add() {}, stop() {} };
  processes = { endTurn() {} };
  workTree = {
    resetTo: async (tree) => this.#checkOut(tree),
    ignoreGenerated: async () => [],
    snapshot: async () => ({ tree: await this.writeTree(this.#excludes), leftOut: [] }),
  };
  #shell;
  #objects;
  #excludes;
  #tracked = new Map();

  constructor({ folder, shell, objects }, head) {
    this.root = mkdtempSync(join(folder, 'checkout-'));
    this.head = head;
    this.folders = { checkout: join(this.root, 'repo'), home: join(this.root, 'home'), temp: join(this.root, 'tmp') };
    for (const path of Object.values(this.folders)) mkdirSync(path);
    this.#shell = shell;
    this.#objects = objects;
    this.#excludes = join(folder, 'excludes');
    if (head.commit) this.#checkOut(head.commit);
  }

  useTools() {}

  /** The tree of the tracked files and of the new ones that git does not ignore, which are tracked from now on. */
  async writeTree(excludes = '/dev/null') {
    const { checkout } = this.folders;
    const paths = readdirSync(checkout, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(checkout, join(parentPath, name)));
    const ignored = await this.#ignored(
      paths.filter((path) => !this.#tracked.has(path)),
      excludes,
    );
    const entryOf = (path) => ({
      mode: statSync(join(checkout, path)).mode & 0o100 ? '100755' : '100644',
      id: this.#objects.writeBlob(readFileSync(join(checkout, path))),
    });
    this.#tracked = new Map(paths.filter((path) => !ignored.includes(path)).map((path) => [path, entryOf(path)]));
    return this.#objects.writeTree(this.#tracked);
  }

  async #ignored(paths, excludes) {
    if (paths.length === 0) return [];
    const git = `GIT_LITERAL_PATHSPECS=0 exec git --work-tree=. -c core.excludesFile=${quote(excludes)}`;
    const script = `cd ${quote(this.folders.checkout)} && ${git} check-ignore --no-index -z --stdin`;
    return rawFields(await this.#shell(script, { input: rawInput(paths.map(rawPath)), accept: [1] })).map(readablePath);
  }

  #checkOut(tree) {
    const { checkout } = this.folders;
    for (const path of this.#tracked.keys()) rmSync(join(checkout, path), { force: true });
    this.#tracked = this.#objects.read(tree);
    for (const [path, { mode, id }] of this.#tracked) {
      mkdirSync(dirname(join(checkout, path)), { recursive: true });
      writeFileSync(join(checkout, path), this.#objects.read(id), { mode: mode === '100755' ? 0o755 : 0o644 });
    }
  }

  async run(command, { strict, env, seconds, signal }) {
    const cwd = this.folders.checkout;
    const argv = ['bash', ...(strict ? ['-eo', 'pipefail'] : []), '-c', command];
    const usual = commandEnvironment(process.env, [], { ...this.folders, shims: join(this.root, 'shims') });
    const result = await runCommand({ argv, cwd, env: { ...usual, ...env }, isIsolated: false }, { seconds, signal });
    const output = result.output.replaceAll(`file://${cwd}/`, '').replaceAll(`${cwd}/`, '');
    return { ...result, output, deadServices: [] };
  }

  async readFile(path) {
    return readFileSync(join(this.folders.checkout, path));
  }

  async isInstalled(program) {
    return (await this.#shell(`command -v -- ${quote(program)} || true`)).length > 0;
  }
}

/** Like `openWorkspace`, with plain checkouts. Git reads the repository, and `GitObjects` writes it. `commit` is asynchronous. */
export async function openPlainWorkspace() {
  const folder = scratchFolder();
  const repository = await Repository.create(join(folder, 'repository'), process.env.PATH);
  const shell = gitShell(folder, repository);
  const objects = new GitObjects(repository.folder);
  const place = { folder, shell, objects };
  writeFileSync(join(folder, 'excludes'), NEVER_COMMITTED);
  repository.bytes = (args, options) => shell(scriptFor(['git', ...args]), options);
  repository.writeBlob = async (content) => objects.writeBlob(content);
  repository.commit = async (tree, parents, message) => objects.writeCommit(tree, parents, message);
  repository.edit = async (tree, edits) => {
    const files = new Map([...objects.read(tree), ...edits.map((edit) => [readablePath(edit.rawPath), edit.entry])]);
    return objects.writeTree(new Map([...files].filter(([, entry]) => entry)));
  };

  const workspace = {
    openCheckout: async (commit, branch) => new PlainCheckout(place, { commit, branch }),
    closeCheckout: ({ root }) => rmSync(root, { recursive: true, force: true }),
    provideTools: () => ({ notes: [] }),
    keepCachesOf() {},
    allowSourcesOf() {},
    close() {},
  };
  const commit = async (files, parent) => {
    const checkout = new PlainCheckout(place, { commit: parent });
    writeFiles(checkout.folders.checkout, files);
    return objects.writeCommit(await checkout.writeTree(), parent ? [parent] : [], 'Work\n');
  };
  return { repository, workspace, commit };
}
