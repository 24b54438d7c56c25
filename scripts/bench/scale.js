// Each kind of job at its usual size and at ten times that, through the built action on the stand-ins.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { provideBubblewrap } from '../../tests/support/bubblewrap.js';
import { people } from '../../tests/support/github/hub.js';
import { bash, carryOn, complete, roles } from '../../tests/support/model/script.js';
import { git } from '../../tests/support/scratch.js';
import { World } from '../../tests/support/world.js';
import { printTable, watchMemory } from './measure.js';
import { compareJobs } from './steps.js';

const { values, positionals } = parseArgs({ options: { before: { type: 'string' } }, allowPositionals: true });
const [only = ''] = positionals;
const FINISH = bash('touch done');
const times = (many, make) => Array.from({ length: many }, (_, index) => make(index));

/** Each takes the size, and gives the worker's replies and what to lay out first. */
const kinds = {
  turns: [
    20,
    (size) => ({
      inputs: { mode: 'fresh' },
      worker: [
        ...times(size - 1, (index) => [
          bash(`echo ${index} >> log`),
          carryOn(`Step ${index}.\nLesson: Number ${index}.`),
        ]).flat(),
        FINISH,
      ],
    }),
  ],
  files: [
    10_000,
    (size) => ({
      worker: [FINISH],
      prepare: ({ git: { folder } }) => {
        const entries = times(
          size,
          (index) => `M 644 inline src/${index % 300}/${index}.js\ndata <<END\n// ${index}\nEND\n`,
        );
        git(
          folder,
          ['fast-import', '--quiet'],
          `commit refs/heads/main\ncommitter m <m@example.com> 1 +0000\ndata 0\nfrom refs/heads/main^0\n${entries.join('')}`,
        );
      },
    }),
  ],
  comments: [
    200,
    (size, { hub }) => ({
      worker: [
        () => {
          for (let index = 0; index < size; index++)
            hub().addComment(
              1,
              `Remark ${index}. ${'Some words. '.repeat(20)}`,
              index % 20 === 0 ? people.reviewer : people.stranger,
            );
          return FINISH;
        },
      ],
    }),
  ],
  'lines of diff': [
    5000,
    (size) => ({
      worker: [bash(`for f in $(seq ${size / 500}); do seq -f "const line%g = $f;" 500 > part$f.js; done; touch done`)],
    }),
  ],
  tests: [
    2000,
    (size) => ({
      files: {
        'all.test.mjs': `import { existsSync } from 'node:fs';\nimport test from 'node:test';\nconst isDone = existsSync('done');\nfor (let i = 0; i < ${size}; i++) test('case ' + i, () => { if (i % 100 === 0 && !isDone) throw new Error('Not done'); });\n`,
      },
      inputs: { checks: 'node --test' },
      worker: [FINISH],
    }),
  ],
};

async function measure(make, size) {
  const { files = { 'README.md': 'A project\n' }, inputs, worker, prepare } = make(size, { hub: () => world.hub });
  // The clock runs fast only so that the one-second spacing of GitHub writes does not hide the product's own time.
  using world = await World.create({
    files,
    script: roles([...worker, complete()]),
    inputs: { checks: 'test -e done', 'max-turns': 'none', 'max-minutes': '10000', ...inputs },
    speed: 10,
    ownProcess: true,
  });
  prepare?.(world);
  let longestCard = 0;
  world.hub.interfere = ({ body }) => {
    longestCard = Math.max(longestCard, body?.body?.length ?? 0);
  };
  const started = performance.now();
  const job = world.start(world.hub.comment(1, '/goal Add the file `done`'));
  const memory = watchMemory(job.child.pid, { alone: true });
  const { outputs, log } = await job.done;
  if (outputs.status !== 'complete') throw new Error(log);
  const longest = (role) => Math.max(...world.model.requestsBy(role).map(({ tokens }) => tokens));
  return [(performance.now() - started) / 1000, memory(), longestCard, longest('worker'), longest('verifier')];
}

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-scale-')));
const lack = await provideBubblewrap(join(process.env.TEST_FOLDER, 'bubblewrap'));
if (lack) throw new Error(lack);
const rows = [];
for (const [name, [usual, make]] of Object.entries(kinds).filter(([kind]) => kind.includes(only))) {
  for (const size of [usual, usual * 10])
    rows.push([`${size.toLocaleString('en-US')} ${name}`, ...(await measure(make, size))]);
}
if (rows.length > 0)
  printTable(
    [
      'Job',
      'Seconds',
      "The action's peak MiB",
      'Longest post, characters',
      "Worker's longest request, tokens",
      "Verifier's, tokens",
    ],
    rows,
  );
if ('steps'.includes(only)) await compareJobs(values.before);
rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
