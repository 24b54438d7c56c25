import { jest, nodeTest } from '../support/projects/javascript.js';
import { testLists } from '../support/runner-lists.js';

describe.each([nodeTest, jest])('$name (real)', (project) => {
  testLists(project, 'real');
});
