import { dump } from 'js-yaml';

/** A repository's own CI, with one job. A step that is a string is a `run` step. */
export function ciWith(steps, job = {}) {
  const all = [
    { uses: 'actions/checkout@v5' },
    ...steps.map((step) => (typeof step === 'string' ? { run: step } : step)),
  ];
  const workflow = {
    on: { pull_request: { branches: ['main'] } },
    jobs: { test: { 'runs-on': 'ubuntu-latest', ...job, steps: all } },
  };
  return { '.github/workflows/ci.yml': dump(workflow) };
}

export const manifestWith = (scripts, fields) => ({
  'package.json': JSON.stringify({
    name: 'shop',
    type: 'module',
    scripts: { test: 'node --test', ...scripts },
    ...fields,
  }),
});
