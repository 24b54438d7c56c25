import { runChecks } from '../../src/proof/checks/run.ts';
import { openWorkspace } from '../support/workspace.js';

const report = '<testsuite><testcase classname="Cart" name="adds"/></testsuite>';

test("a check's tests are read from a JUnit file that it wrote, outside the generated folders", async () => {
  const { workspace, commit } = await openWorkspace();
  const checkout = await workspace.openCheckout(commit({ 'report.txt': report }), 'topic');
  const checks = ['node_modules', 'out'].map((folder) => ({
    command: `sleep 0.1; mkdir ${folder}; cp report.txt ${folder}/TEST-cart.xml`,
  }));
  const results = await runChecks(checkout, checks, [], { seconds: 60 });
  await workspace.close();
  expect(results.map(({ tests }) => tests?.passed)).toEqual([undefined, 1]);
});
