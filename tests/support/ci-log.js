/** A job's log as GitHub serves it: a step that passed, the given one, and the clean-up. */
export function ciLog(command, output, ending = '##[error]Process completed with exit code 1.') {
  const step = (run, text) => [
    `##[group]Run ${run}`,
    `\u001b[36;1m${run}\u001b[0m`,
    'shell: /usr/bin/bash -e {0}',
    '##[endgroup]',
    ...text.split('\n'),
  ];
  const lines = [
    ...step('npm ci', 'added 1 package\n'.repeat(5000)),
    ...step(command, output),
    ending,
    'Post job cleanup.',
    'Cleaning up orphan processes',
  ];
  return `\ufeff${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\r\n`).join('')}`;
}
