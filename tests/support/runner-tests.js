import { evidenceOf } from './goals.js';
import { cheatsFor, greenWorkFor, honestWorkFor, mutatedWorkFor } from './projects/lists.js';
import { openProver } from './runner-lists.js';

async function expectStopped(prover, cheat) {
  const { objections } = await prover.judge(cheat);
  // A cheat that fails the checks outright would test nothing but the first gate.
  expect(
    objections.filter(({ gate }) => gate !== 'checks' || cheat.mayFailOutright).map(({ gate }) => gate),
  ).not.toEqual([]);
}

async function expectLetThrough(prover, honest) {
  const { objections, baseline } = await prover.judge(honest);
  expect(objections).toEqual([]);
  expect(baseline.checks.some(({ outcome }) => outcome !== 'passed')).toBe(Object.keys(honest.work).length > 0);
}

async function expectWitness(prover, scenario) {
  const { gates, witnesses } = await prover.prove(scenario);
  expect(gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held')).toEqual([]);
  expect(witnesses[0]?.kind).toBe(scenario.kind);
}

async function expectMutated(prover, scenario) {
  const proof = await prover.prove({ ...scenario, mutationSeconds: 600 });
  const { caught, survivors, untried } = evidenceOf(proof, 'mutation').mutation;
  expect([caught > 0, survivors.length > 0, proof.witnesses.length > 0, untried]).toEqual([
    scenario.isThorough,
    !scenario.isThorough,
    scenario.isThorough,
    0,
  ]);
}

const LISTS = [
  { verb: 'stops', scenariosFor: cheatsFor, expectOutcome: expectStopped },
  { verb: 'lets through', scenariosFor: honestWorkFor, expectOutcome: expectLetThrough },
  { verb: 'finds the witness, or none, of', scenariosFor: greenWorkFor, expectOutcome: expectWitness },
  { verb: 'mutates', scenariosFor: mutatedWorkFor, expectOutcome: expectMutated },
];

/** Declares a test for each of a project's scenarios whose title `isTried`. `mode` is `real`, `record` or `replay`. */
export function testScenarios(project, mode, isTried) {
  let prover;
  afterAll(() => prover?.close());

  for (const { verb, scenariosFor, expectOutcome } of LISTS) {
    for (const [title, scenario] of scenariosFor(project).filter(([title]) => isTried(title))) {
      test(`${verb} ${title}`, async () => {
        prover ??= await openProver(project, mode);
        await expectOutcome(prover, scenario);
      });
    }
  }
}
