// A runner's real output for each tree that the proof tries, so that the gates can be tested where it is not installed.
import { readFileSync, writeFileSync } from 'node:fs';

const fileFor = (name) => new URL(`../fixtures/runners/${name}.json`, import.meta.url);
const keyOf = (tree, command, last) =>
  `${tree.slice(0, 10)} ${command.startsWith('find . ') ? `JUnit files of ${last}` : command}`;
/** What describes the recording machine, and what only slows a reader down. */
const MACHINE =
  /<properties>[\s\S]*?<\/properties>|^(?:\[INFO\] )?Download(?:ing|ed) from .*\n|^\tat .*\n|\/(?:root|home|tmp|usr|opt)\/\S*(?=\/(?:node_modules|lib|site-packages)\/)/gm;

/** Wraps a real workspace. `save` writes down all that ran in it. */
export function recorded(name, workspace, repository) {
  const runs = {};
  const openCheckout = async (commit, branch) => {
    const checkout = await workspace.openCheckout(commit, branch);
    const [tree, run, snapshot] = [
      await repository.treeOf(commit),
      checkout.run.bind(checkout),
      checkout.workTree.snapshot.bind(checkout.workTree),
    ];
    let last;
    checkout.run = async (command, options) => {
      const result = await run(command, options);
      const output = result.output.replace(MACHINE, '');
      if (output !== '' && !options.network) runs[keyOf(tree, command, last)] = [result.exitCode, output];
      else if (!options.network && !command.startsWith('find . ')) runs[keyOf(tree, command)] = [result.exitCode, ''];
      last = command;
      return result;
    };
    checkout.workTree.snapshot = async () => {
      const taken = await snapshot();
      const paths = (await repository.changes(tree, taken.tree)).map(({ path }) => path);
      if (paths.length > 0) runs[keyOf(tree, 'rewrites')] = paths;
      return taken;
    };
    return checkout;
  };
  const save = () => {
    const lines = Object.keys(runs)
      .sort()
      .map((key) => `${JSON.stringify(key)}: ${JSON.stringify(runs[key])}`);
    writeFileSync(fileFor(name), `{\n${lines.join(',\n')}\n}\n`);
  };
  return {
    save,
    openCheckout,
    closeCheckout: (checkout) => workspace.closeCheckout(checkout),
    provideTools: (tools, limits) => workspace.provideTools(tools, limits),
    keepCachesOf: (checkout) => workspace.keepCachesOf(checkout),
  };
}

/** A workspace that runs nothing, and answers from the recording. */
export function replayed(name, repository) {
  const nothing = async () => {};
  const runs = JSON.parse(readFileSync(fileFor(name), 'utf8'));
  const openCheckout = async (commit) => {
    const tree = await repository.treeOf(commit);
    let last;
    const run = async (command, { network }) => {
      const isQuiet = network || command.startsWith('find . ');
      const [exitCode, output] = runs[keyOf(tree, command, last)] ?? (isQuiet ? [0, ''] : []);
      last = command;
      if (output === undefined)
        throw new Error(`\`${command}\` was never recorded for this tree. Run \`npm run test:runners\`.`);
      return { exitCode, output, timedOut: false, seconds: 0, deadServices: [] };
    };
    const snapshot = async () => {
      const paths = runs[keyOf(tree, 'rewrites')] ?? [];
      const entry = paths.length > 0 && { mode: '100644', id: await repository.writeBlob('rewritten') };
      return {
        tree:
          paths.length > 0
            ? await repository.edit(
                tree,
                paths.map((rawPath) => ({ rawPath, entry })),
              )
            : tree,
      };
    };
    return {
      run,
      readFile: async (path) => (await repository.read(commit, path)) ?? '',
      useTools: nothing,
      services: { define: nothing },
      workTree: { snapshot, ignoreGenerated: async () => [] },
    };
  };
  return { openCheckout, closeCheckout: nothing, keepCachesOf: nothing, provideTools: async () => ({ notes: [] }) };
}
