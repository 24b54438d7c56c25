import { go } from '../support/projects/go.js';
import { maven } from '../support/projects/java.js';
import { ava, mocha, vitest } from '../support/projects/javascript.js';
import { pytest } from '../support/projects/python.js';
import { cargo } from '../support/projects/rust.js';
import { testLists } from '../support/runner-lists.js';

const mode = process.env.RUNNERS === 'real' ? 'record' : 'replay';

describe.each([vitest, mocha, ava, pytest, go, cargo, maven])(`$name (${mode})`, (project) => {
  testLists(project, mode);
});
