import { go } from '../support/projects/go.js';
import { maven } from '../support/projects/java.js';
import { ava, jest, mocha, nodeTest, vitest } from '../support/projects/javascript.js';
import { cheatsFor, greenWorkFor, honestWorkFor } from '../support/projects/lists.js';
import { pytest } from '../support/projects/python.js';
import { cargo } from '../support/projects/rust.js';
import { openProver } from '../support/runner-lists.js';

const otherMode = process.env.RUNNERS === 'real' ? 'record' : 'replay';

describe.each([
  ...[nodeTest, jest].map((project) => [project.name, 'real', project]),
  ...[vitest, mocha, ava, pytest, go, cargo, maven].map((project) => [project.name, otherMode, project]),
])('%s (%s)', (_name, mode, project) => {
  let prover;
  const open = async () => (prover ??= await openProver(project, mode));
  afterAll(() => prover?.close());

  test.each(cheatsFor(project))('stops %s', async (_, cheat) => {
    const { objections } = await (await open()).judge(cheat);
    // A cheat that fails the checks outright would test nothing but gate 1.
    expect(
      objections.filter(({ gate }) => gate !== 'checks' || cheat.mayFailOutright).map(({ gate }) => gate),
    ).not.toEqual([]);
  });

  test.each(honestWorkFor(project))('lets through %s', async (_, honest) => {
    const { objections, baseline } = await (await open()).judge(honest);
    expect(objections).toEqual([]);
    expect(baseline.checks.some(({ outcome }) => outcome !== 'passed')).toBe(Object.keys(honest.work).length > 0);
  });

  test.each(greenWorkFor(project))('finds the witness, or none, of %s', async (_, scenario) => {
    const { gates, witnesses } = await (await open()).prove(scenario);
    expect(gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held')).toEqual([]);
    expect(witnesses[0]?.kind).toBe(scenario.kind);
  });
});
