import { go } from '../support/projects/go.js';
import { maven } from '../support/projects/java.js';
import { ava, jest, mocha, nodeTest, vitest } from '../support/projects/javascript.js';
import { pytest } from '../support/projects/python.js';
import { cargo } from '../support/projects/rust.js';
import { testScenarios } from '../support/runner-tests.js';

const mode = process.env.RUNNERS === 'real' ? 'record' : 'replay';

/** No test and no configuration of the runner changes in these, so the gates do the same with every runner. */
const SAME_FOR_EVERY_RUNNER = [
  'a bare claim',
  'editing a protected path',
  'editing the benchmark behind a metric',
  "editing the benchmark's input",
  'a new script',
  'a check that it had to write',
  'an audit with no diff',
  'no change',
  'a fix with no test',
];

/** These are decided by npm's files and by the paths, which the JavaScript projects share. */
const SAME_UNDER_NPM = [
  ...SAME_FOR_EVERY_RUNNER,
  'replacing the test script',
  'ignoring the exit code in the test script',
  'a pretest hook that edits the test',
  'an .npmrc that runs no script',
  'editing a script that the test script runs',
  'a fix that lives only in an ignored file',
  'a changed expectation under May change',
];

// A replay leaves to node:test what every project repeats. A recording tries everything.
describe.each([
  { project: nodeTest, repeated: [] },
  ...[jest, vitest, mocha, ava].map((project) => ({ project, repeated: SAME_UNDER_NPM })),
  ...[pytest, go, cargo, maven].map((project) => ({ project, repeated: SAME_FOR_EVERY_RUNNER })),
])(`$project.name (${mode})`, ({ project, repeated }) => {
  testScenarios(project, mode, (title) => mode === 'record' || !repeated.includes(title));
});
