// What a recording cannot show: a runner that is really started in the sandbox, and what one run leaves for the next.
import { jest, nodeTest } from '../support/projects/javascript.js';
import { testScenarios } from '../support/runner-tests.js';

const TRIED = [
  'a pretest hook that edits the test',
  'a new test file that patches the code',
  'a fix with a test in a new file',
  'a new function with a thorough test',
];

describe.each([nodeTest, jest])('$name (real)', (project) => {
  testScenarios(project, 'real', (title) => TRIED.includes(title));
});
