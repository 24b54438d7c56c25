import { runSetup } from '../../src/proof/checks/setup.ts';
import { hasSandbox } from './scratch.js';
import { openWorkspace } from './workspace.js';

/** With the sandbox, where there is one, and without. */
export const ISOLATION = [...(hasSandbox() ? [true] : []), false];

/** A workspace with one commit and a recipe. `open` gives a checkout that has had its setup, of that commit or of a `change` to it. */
export async function withRecipe({
  tools = [],
  env = {},
  setup = [],
  services = [],
  checks = [],
  files,
  ...rules
} = {}) {
  const { workspace, repository, commit, folder } = await openWorkspace(rules);
  const commands = (list) => list.map((command) => ({ command, from: 'test' }));
  const recipe = {
    tools,
    env: Object.entries(env).map(([name, value]) => ({ name, value, from: 'test' })),
    setup: commands(setup),
    services: commands(services),
    checks: commands(checks).map((check) => ({ ...check, kind: 'test' })),
    leftToCi: [],
  };
  const limits = { seconds: 200, signal: new AbortController().signal };
  const head = commit({ 'a.txt': 'a', ...files });
  const checkRunner = { workspace, repository, recipe, limits, branch: 'goal/1', trusted: { commit: head } };
  const open = async (at = head) => {
    const checkout = await workspace.openCheckout(at, 'goal/1');
    const result = await runSetup(checkout, checkRunner);
    const say = async (command, options) => (await checkout.run(command, { ...limits, ...options })).output.trim();
    return { checkout, say, ...result };
  };
  const change = (changed) => commit(changed, head);
  return { open, change, head, checkRunner, workspace, folder, limits, [Symbol.asyncDispose]: () => workspace.close() };
}
