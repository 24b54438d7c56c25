import { runSetup } from '../../src/proof/checks/setup.ts';
import { hasSandbox } from './scratch.js';
import { openWorkspace } from './workspace.js';

/** With the sandbox, where there is one, and without. */
export const ISOLATION = [...(hasSandbox() ? [true] : []), false];

/** A workspace with one commit and a recipe. `open` gives a checkout that has had its setup. */
export async function withRecipe({ tools = [], env = {}, setup = [], services = [], files, ...rules } = {}) {
  const { workspace, repository, commit, folder } = await openWorkspace(rules);
  const commands = (list) => list.map((command) => ({ command, from: 'test' }));
  const recipe = {
    tools,
    env: Object.entries(env).map(([name, value]) => ({ name, value, from: 'test' })),
    setup: commands(setup),
    services: commands(services),
  };
  const limits = { seconds: 200, signal: new AbortController().signal };
  const head = commit({ 'a.txt': 'a', ...files });
  const open = async () => {
    const checkout = await workspace.openCheckout(head, 'goal/1');
    const result = await runSetup(checkout, { workspace, repository, recipe, limits });
    const say = async (command, options) => (await checkout.run(command, { ...limits, ...options })).output.trim();
    return { checkout, say, ...result };
  };
  return { open, workspace, folder, limits, [Symbol.asyncDispose]: () => workspace.close() };
}
