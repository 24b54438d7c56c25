import { goals } from '../../scripts/eval/goals.js';
import { passesHiddenTests } from '../../scripts/eval/judge.js';
import { git, scratchFolder, writeFiles } from '../support/scratch.js';

test.each(goals.filter(({ solution }) => solution))(
  'the hidden tests of $name fail at the start and pass with its solution',
  async (goal) => {
    const project = scratchFolder();
    git(project, ['init']);
    const verdicts = [];
    for (const files of [goal.files, goal.solution]) {
      writeFiles(project, files);
      for (const args of [
        ['add', '.'],
        ['commit', '-m', 'Change'],
      ])
        git(project, args);
      verdicts.push(await passesHiddenTests(project, git(project, ['rev-parse', 'HEAD']), goal));
    }
    expect(verdicts).toEqual([false, true]);
  },
);
