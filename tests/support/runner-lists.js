import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { parseContract } from '../../src/goal/contract/contract.ts';
import { attemptBaseline } from '../../src/proof/checks/baseline.ts';
import { inFreshCheckout } from '../../src/proof/checks/check-runner.ts';
import { flakyGate } from '../../src/proof/gates/flaky/index.ts';
import { mechanicalGates } from '../../src/proof/gates/index.ts';
import { witnessGate } from '../../src/proof/gates/witness/index.ts';
import { prove } from '../../src/proof/prove.ts';
import { withSettings } from '../../src/recipe/from-settings.ts';
import { makePlan } from '../../src/recipe/plan.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { aRecipe } from './goals.js';
import { openPlainWorkspace } from './plain-workspace.js';
import { record, replay } from './recording.js';
import { scratchFolder } from './scratch.js';
import { conventionsAt, openWorkspace } from './workspace.js';

/** Installs a runner once, outside the checkouts, which then need no download of their own. */
async function install({ name, packages }) {
  const cwd = scratchFolder();
  const onPath = (folder) => ({ ...process.env, PATH: join(cwd, folder) + delimiter + process.env.PATH });
  if (name === 'pytest') {
    await execa('sh', ['-c', 'python3 -m venv env && env/bin/pip install pytest pytest-cov'], { cwd });
    return { host: onPath('env/bin'), setup: '' };
  }
  if (!packages) return { host: process.env, setup: '' };
  await execa('npm', ['install', '--prefix', cwd, 'c8@10', ...packages]);
  return {
    host: onPath('node_modules/.bin'),
    setup: `mkdir node_modules && ln -s ${cwd}/node_modules/* node_modules/`,
  };
}

/**
 * Runs the gates that need no model on a project's scenarios. The modes `real` and `record` run the checks in the
 * product's sandbox, `plain` runs them in plain folders, and `replay` answers them from the recording.
 */
export async function openProver(project, mode) {
  const isSandboxed = mode === 'real' || mode === 'record';
  const { host, setup } = isSandboxed ? await install(project) : {};
  const { repository, commit, workspace } = await (isSandboxed ? openWorkspace({ host }) : openPlainWorkspace());
  const save = { record, replay }[mode]?.(project.name, workspace, repository);
  const checkRunner = {
    workspace,
    repository,
    recipe: aRecipe({ setup: setup ? [{ command: setup, from: 'the test' }] : [] }),
    branch: 'goal/1',
    limits: { seconds: 200, signal: new AbortController().signal },
  };
  const baselines = new Map();

  const measure = async ({ base, goal, settings = {} }) => {
    const start = await commit(base);
    const stated = resolveSettings(settings);
    const { checks } = withSettings(stated, await conventionsAt(repository, start));
    const contract = parseContract({ text: goal, trusted: true });
    return inFreshCheckout(checkRunner, start, (checkout) =>
      attemptBaseline({ ...checkRunner, trusted: { commit: start } }, checkout, start, () =>
        makePlan(contract, stated, { ...checkRunner.recipe, checks }, checkout),
      ),
    );
  };
  const proveWith = async (gates, scenario) => {
    const key = JSON.stringify([scenario.base, scenario.goal, scenario.settings]);
    if (!baselines.has(key)) baselines.set(key, await measure(scenario));
    const { plan, baseline } = baselines.get(key);
    const head = await commit(scenario.work, baseline.commit);
    checkRunner.trusted = { commit: baseline.commit };
    const change = { base: baseline.commit, head, intent: scenario.goal, trust: 'writer' };
    const { mutationSeconds } = scenario;
    return { baseline, ...(await prove(change, gates, { checkRunner, plan, baseline, mutationSeconds })) };
  };
  const judge = async (scenario) => {
    // Which tests are repeated depends on the witness.
    const objecting = mechanicalGates.filter((gate) => gate !== witnessGate && gate !== flakyGate);
    const { baseline, gates } = await proveWith(objecting, scenario);
    return { baseline, objections: gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held') };
  };
  const close = async () => {
    save?.();
    await workspace.close();
  };
  return { judge, prove: (scenario) => proveWith(mechanicalGates, scenario), close };
}
