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
  const openRoom = async (commit, branch) => {
    const room = await workspace.openRoom(commit, branch);
    const [tree, run, snapshot] = [
      await repository.treeOf(commit),
      room.run.bind(room),
      room.checkout.snapshot.bind(room.checkout),
    ];
    let last;
    room.run = async (command, options) => {
      const result = await run(command, options);
      const output = result.output.replace(MACHINE, '');
      if (output !== '' && !options.network) runs[keyOf(tree, command, last)] = [result.exitCode, output];
      else if (!options.network && !command.startsWith('find . ')) runs[keyOf(tree, command)] = [result.exitCode, ''];
      last = command;
      return result;
    };
    room.checkout.snapshot = async () => {
      const taken = await snapshot();
      const paths = (await repository.changes(tree, taken.tree)).map(({ path }) => path);
      if (paths.length > 0) runs[keyOf(tree, 'rewrites')] = paths;
      return taken;
    };
    return room;
  };
  const save = () => {
    const lines = Object.keys(runs)
      .sort()
      .map((key) => `${JSON.stringify(key)}: ${JSON.stringify(runs[key])}`);
    writeFileSync(fileFor(name), `{\n${lines.join(',\n')}\n}\n`);
  };
  return {
    save,
    openRoom,
    closeRoom: (room) => workspace.closeRoom(room),
    keepCachesOf: (room) => workspace.keepCachesOf(room),
  };
}

/** A workspace that runs nothing, and answers from the recording. */
export function replayed(name, repository) {
  const runs = JSON.parse(readFileSync(fileFor(name), 'utf8'));
  const openRoom = async (commit) => {
    const tree = await repository.treeOf(commit);
    let last;
    const run = async (command, { network }) => {
      const isQuiet = network || command.startsWith('find . ');
      const [exitCode, output] = runs[keyOf(tree, command, last)] ?? (isQuiet ? [0, ''] : []);
      last = command;
      if (output === undefined)
        throw new Error(`\`${command}\` was never recorded for this tree. Run \`npm run test:runners\`.`);
      return { exitCode, output, timedOut: false, seconds: 0 };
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
    return { run, checkout: { snapshot, ignoreGenerated: async () => [] } };
  };
  return { openRoom, closeRoom: async () => {}, keepCachesOf: async () => {} };
}
