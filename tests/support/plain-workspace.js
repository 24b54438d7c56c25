// A workspace for tests that are about the gates. The product's own starts a dozen processes around each run of a check.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { commandEnvironment } from '../../src/environment/variables.ts';
import { GitError, rawInput, WITHOUT_CONFIGURATION } from '../../src/git/git.ts';
import { Repository } from '../../src/git/repository.ts';
import { quote } from '../../src/lib/text/shell.ts';
import { runCommand } from '../../src/sandbox/shell.ts';
import { NEVER_COMMITTED } from '../../src/sandbox/tree/tree-index.ts';
import { scratchFolder, writeFiles } from './scratch.js';

const IDENTITY = {
  GIT_AUTHOR_NAME: 'maintainer',
  GIT_AUTHOR_EMAIL: 'maintainer@example.com',
  GIT_COMMITTER_NAME: 'maintainer',
  GIT_COMMITTER_EMAIL: 'maintainer@example.com',
};

/** One shell that starts every git command, at a fraction of what that costs a large test worker. */
function startGitShell(folder, repository) {
  const env = { ...WITHOUT_CONFIGURATION, ...IDENTITY, PATH: process.env.PATH, GIT_DIR: repository.folder };
  const shell = spawn('sh', { cwd: folder, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const exitCodes = createInterface(shell.stdout)[Symbol.asyncIterator]();
  let latest = Promise.resolve();
  const execute = async (script, { input = '', accept = [] } = {}) => {
    writeFileSync(join(folder, 'input'), input);
    shell.stdin.write(`(${script}) <input >output 2>errors; echo $?\n`);
    const exitCode = Number((await exitCodes.next()).value);
    if (exitCode === 0 || accept.includes(exitCode)) return readFileSync(join(folder, 'output'));
    throw new GitError(script, readFileSync(join(folder, 'errors'), 'utf8'));
  };
  const run = (script, options) => {
    const output = latest.then(() => execute(script, options));
    latest = output.catch(() => {});
    return output;
  };
  return { run, close: () => shell.stdin.end() };
}

/**
 * The files of a commit in a folder, with a home and a temp folder. There is no sandbox and no `setup`. There is no
 * `.git` either, so a proof opens a new checkout where it would restore a used one.
 */
class PlainCheckout {
  setupEnv = {};
  services = { define() {}, stop() {} };
  processes = { endTurn() {} };
  workTree = {
    resetTo: (tree) => this.inWorkTree(`git read-tree --reset -u ${tree}`),
    ignoreGenerated: async () => [],
    snapshot: async () => ({ tree: await this.inWorkTree(`${this.#addAll} && git write-tree`), leftOut: [] }),
  };
  #shell;
  #addAll;

  constructor(folder, shell, head) {
    this.root = mkdtempSync(join(folder, 'checkout-'));
    this.head = head;
    this.folders = { checkout: join(this.root, 'repo'), home: join(this.root, 'home'), temp: join(this.root, 'tmp') };
    for (const path of Object.values(this.folders)) mkdirSync(path);
    this.#shell = shell;
    this.#addAll = `git -c core.excludesFile=${quote(join(folder, 'excludes'))} add --all`;
  }

  useTools() {}

  async inWorkTree(script) {
    const place = `cd ${quote(this.folders.checkout)} && export GIT_WORK_TREE=. GIT_INDEX_FILE=../index`;
    return String(await this.#shell.run(`${place} && ${script}`)).trim();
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
    return (await this.#shell.run(`command -v -- ${quote(program)} || true`)).length > 0;
  }
}

/** Like `openWorkspace`, with real git and plain checkouts. `commit` is asynchronous. */
export async function openPlainWorkspace() {
  const folder = scratchFolder();
  const repository = await Repository.create(join(folder, 'repository'), process.env.PATH);
  const shell = startGitShell(folder, repository);
  writeFileSync(join(folder, 'excludes'), NEVER_COMMITTED);
  repository.bytes = (args, options) => shell.run(`exec git ${args.map((arg) => quote(arg)).join(' ')}`, options);
  repository.edit = async (tree, edits) => {
    const lines = edits.map(({ rawPath, entry }) => `${entry?.mode ?? 0} ${entry?.id ?? '0'.repeat(40)}\t${rawPath}`);
    const script = `export GIT_INDEX_FILE=$PWD/index
      git read-tree ${tree} && git update-index --replace -z --index-info && exec git write-tree`;
    return String(await shell.run(script, { input: rawInput(lines) })).trim();
  };

  const workspace = {
    async openCheckout(commit, branch) {
      const checkout = new PlainCheckout(folder, shell, { commit, branch });
      await checkout.workTree.resetTo(commit);
      return checkout;
    },
    closeCheckout: ({ root }) => rmSync(root, { recursive: true, force: true }),
    provideTools: () => ({ notes: [] }),
    keepCachesOf() {},
    close: shell.close,
  };
  const commit = async (files, parent) => {
    const checkout = new PlainCheckout(folder, shell);
    if (parent) await checkout.workTree.resetTo(parent);
    writeFiles(checkout.folders.checkout, files);
    const parents = parent ? `-p ${parent}` : '';
    return checkout.inWorkTree(`git add --all && git commit-tree $(git write-tree) ${parents} -m Work`);
  };
  return { repository, workspace, commit };
}
