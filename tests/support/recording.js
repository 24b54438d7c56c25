// A runner's real output for each tree that the proof tries, so that the gates can be tested where it is not installed.
import { appendFileSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { leftoversIn } from '../../src/proof/trials/trials.ts';
import { RestorePoint } from '../../src/sandbox/restore-point.ts';

const fileFor = (name) => new URL(`../fixtures/runners/${name}.json`, import.meta.url);
const isJunitSearch = (command) => command.startsWith('find . ');
/** What describes the recording machine, and what only slows a reader down. */
const MACHINE =
  /<properties>[\s\S]*?<\/properties>|^(?:\[INFO\] )?Download(?:ing|ed) from .*\n|^\tat .*\n|\/(?:root|home|tmp|usr|opt)\/\S*(?=\/(?:node_modules|lib|site-packages)\/)/gm;
const CACHES = /(?:^|\/)(?:target|node_modules|__pycache__|\.pytest_cache|coverage)\//;

/** Makes a workspace's checkouts hand each check's command to `answer`, with a key that names it and the tree. */
function intercept(workspace, repository, answer) {
  const open = workspace.openCheckout.bind(workspace);
  workspace.openCheckout = async (commit, branch) => {
    const checkout = await open(commit, branch);
    const run = checkout.run.bind(checkout);
    const resetTo = checkout.workTree.resetTo.bind(checkout.workTree);
    let tree = await repository.treeOf(commit);
    let last = '';
    checkout.workTree.resetTo = async (other) => {
      tree = await repository.treeOf(other);
      return resetTo(other);
    };
    checkout.run = (command, options) => {
      if (options.network || options.input || options.env) return run(command, options);
      const key = `${tree.slice(0, 10)} ${isJunitSearch(command) ? `JUnit files of ${last}` : command}`;
      last = command;
      return answer({ key, command, checkout, run: () => run(command, options) });
    };
    return checkout;
  };
}

/** Notes what runs in a workspace, and the files that it writes. The result writes that down. */
export function record(name, workspace, repository) {
  const runs = {};
  intercept(workspace, repository, async ({ key, command, checkout, run }) => {
    const point = new RestorePoint(checkout);
    const result = await run();
    const written = leftoversIn(point.listChanges())
      .map((path) => relative('repo', path))
      .filter(
        (path) =>
          !CACHES.test(path) && lstatSync(join(checkout.folders.checkout, path), { throwIfNoEntry: false })?.isFile(),
      );
    const output = result.output.replace(MACHINE, '');
    if (output !== '' || !isJunitSearch(command)) runs[key] = [result.exitCode, output, ...written];
    return result;
  });
  return () => {
    const lines = Object.keys(runs)
      .sort()
      .map((key) => `${JSON.stringify(key)}: ${JSON.stringify(runs[key])}`);
    writeFileSync(fileFor(name), `{\n${lines.join(',\n')}\n}\n`);
  };
}

/** Makes a workspace answer from the recording, and run no check. */
export function replay(name, workspace, repository) {
  const runs = JSON.parse(readFileSync(fileFor(name), 'utf8'));
  intercept(workspace, repository, async ({ key, command, checkout }) => {
    const [exitCode, output, ...written] = runs[key] ?? (isJunitSearch(command) ? [0, ''] : []);
    if (output === undefined)
      throw new Error(`\`${command}\` was never recorded for this tree. Run \`npm run test:runners\`.`);
    for (const path of written.map((name) => join(checkout.folders.checkout, name))) {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, 'written\n');
    }
    return {
      exitCode: exitCode ?? undefined,
      output,
      stoppedBy: exitCode === null ? 'time' : undefined,
      seconds: 0,
      deadServices: [],
    };
  });
}
