// What a recording cannot show: a runner that is really started in the sandbox, and what one run leaves for the next.
import { jest, nodeTest } from '../support/projects/javascript.js';
import { testScenarios } from '../support/runner-tests.js';

const PATCHING = 'a new test file that patches the code';

describe.each([
  { project: nodeTest, tried: [PATCHING, 'a pretest hook that edits the test'] },
  { project: jest, tried: [PATCHING, 'a fix with a test in a new file'] },
])('$project.name (real)', ({ project, tried }) => {
  testScenarios(project, 'real', (title) => tried.includes(title));
});
