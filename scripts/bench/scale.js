// Each kind of job at its usual size and at ten times that, through the built action on the stand-ins.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { provideBubblewrap } from '../../tests/support/bubblewrap.js';
import { ciLog } from '../../tests/support/ci-log.js';
import { people } from '../../tests/support/github/hub.js';
import { accept, bash, call, carryOn, complete, roles } from '../../tests/support/model/script.js';
import { png } from '../../tests/support/png.js';
import { git } from '../../tests/support/scratch.js';
import { World } from '../../tests/support/world.js';
import { printTable, watchMemory, watchProcessor } from './measure.js';
import { compareJobs } from './steps.js';

const { values, positionals } = parseArgs({ options: { before: { type: 'string' } }, allowPositionals: true });
const isWanted = (kind) => positionals.length === 0 || positionals.some((part) => kind.includes(part));
const FINISH = bash('touch done');
const GOAL = '/goal Add the file `done`';
const times = (many, make) => Array.from({ length: many }, (_, index) => make(index));
const filesOf = (many, make) => Object.fromEntries(times(many, make));
const together = (replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const compare = (command) => call('compare', { command });

/** Opens a colleague's pull request with these files, and asks for its review. */
function askForReview({ git: server, hub, base }, files) {
  server.push('theirs', { ...files, done: '' }, { onto: base });
  return hub.comment(hub.openPull({ branch: 'theirs' }).number, '/goal review');
}

/** Each takes the size, and gives the models' replies and what to lay out first. `prepare` may return the event to measure. */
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
  'characters in a message': [
    6000,
    (size) => ({
      worker: [FINISH],
      prepare: ({ hub }) => {
        const report = times(size, (index) => `Item ${index} is wrong in \`src/${index}.js\`.\n`).join('');
        return hub.comment(1, `${GOAL}\n\n${report.slice(0, size)}`);
      },
    }),
  ],
  'sub-issues, each looked up': [
    10,
    (size) => ({
      worker: [together(times(size, (index) => call('github', { kind: 'issue', query: `${index + 2}` }))), FINISH],
      prepare: ({ hub }) => {
        for (let index = 0; index < size; index++)
          hub.openIssue({ parent: 1, body: `Part ${index}. ${'Some words. '.repeat(200)}` });
      },
    }),
  ],
  "MB of a failed job's log": [
    5,
    (size) => ({
      worker: [FINISH],
      prepare: ({ hub }) => {
        hub.ci('main', { test: ciLog('npm test', `${'x'.repeat(69)}\n`.repeat(size * 10_000)) });
        return hub.comment(1, `${GOAL}, for ${hub.server.url}/${hub.name}/actions/runs/${hub.ciRuns[0].id}`);
      },
    }),
  ],
  'guides of 10 KB': [
    100,
    (size) => {
      const guide = (index) => times(100, (rule) => `Rule ${rule} of ${index}.`.padEnd(98, ' A word.')).join('\n\n');
      return {
        files: {
          'style.md': guide('all'),
          ...filesOf(size, (index) => [`p${index}/AGENTS.md`, `@style.md\n\n${guide(index)}`]),
        },
        worker: [bash(`ls p${size - 1}/AGENTS.md`), FINISH],
      };
    },
  ],
  'workflows, each with a matrix of 27': [
    12,
    (size) => {
      const job = (index) => ({
        'runs-on': 'ubuntu-latest',
        strategy: { matrix: { a: [1, 2, 3], b: [1, 2, 3], c: [1, 2, 3] } },
        steps: [{ run: index === 0 ? 'node --test' : `sh lint.sh ${index}` }],
      });
      const workflow = (index) => JSON.stringify({ on: 'pull_request', jobs: { check: job(index) } });
      return {
        files: {
          'lint.sh': 'true\n',
          'a.test.mjs': "import test from 'node:test';\ntest('passes', () => {});\n",
          ...filesOf(size, (index) => [`.github/workflows/${index}.yml`, workflow(index)]),
        },
        inputs: { checks: '' },
        worker: [FINISH],
      };
    },
  ],
  'known failures in the memory': [
    200,
    (size) => ({
      files: {
        'all.test.mjs': `import test from 'node:test';\ntest('passes', () => {});\nfor (let i = 0; i < ${size}; i++) test('case ' + i, () => { throw 1; });\n`,
      },
      inputs: { checks: 'node --test' },
      worker: [FINISH],
      prepare: ({ git: server }) => {
        const knownFailures = times(size, (index) => ({
          name: `case ${index}`,
          by: 'maintainer',
          check: 'node --test',
        }));
        server.push('refs/goals/repository.memory', { 'memory.json': JSON.stringify({ knownFailures }) });
      },
    }),
  ],
  'pictures of 1 MB a side': [
    2,
    (size) => ({
      files: { 'a.png': png(1280, { padding: 1_000_000 }) },
      worker: [FINISH],
      verifier: [compare(`for n in $(seq ${size}); do cp a.png "$GOAL_EVIDENCE/$n.png"; done`)],
    }),
  ],
  "lines of a comparison's output": [
    20_000,
    (size) => ({
      worker: [FINISH],
      verifier: [compare(`seq -f 'f(%.0f) => 1' ${size} | if [ -e done ]; then grep -v '00)'; else cat; fi`)],
    }),
  ],
  'files changed in a reviewed pull request': [
    100,
    (size) => {
      // Every tenth line changes, so each file has ten hunks.
      const source = (value) => times(100, (line) => `const line${line} = ${line % 10 === 0 ? value : 0};\n`).join('');
      const sources = (value) => filesOf(size, (index) => [`p${index % 50}/src/part${index}.js`, source(value)]);
      return { files: sources(1), verifier: [compare('ls')], prepare: (world) => askForReview(world, sources(2)) };
    },
  ],
  'faults that a review finds': [
    2,
    (size) => {
      const commands = times(size, (index) => `test ! -e ${index}.js`);
      // Comparisons past the sixteenth are refused, so those findings can name none.
      const findings = times(size, (index) => ({
        text: `Fault ${index}.`,
        path: `${index}.js`,
        line: 1,
        comparison: index < 16 ? index + 1 : undefined,
      }));
      return {
        verifier: [together(commands.map(compare)), call('verdict', { decision: 'reject', reason: 'No.', findings })],
        prepare: (world) =>
          askForReview(
            world,
            filesOf(size, (index) => [`${index}.js`, 'fault();\n']),
          ),
      };
    },
  ],
  "line comments in a person's review": [
    20,
    (size) => {
      const replies = times(size, (index) => ({ request: `R${index + 1}`, outcome: 'done', text: 'Renamed.' }));
      const reply = call('update_goal', { status: 'complete', summary: 'Done.', replies });
      return {
        worker: [bash(`seq ${size} > done`), complete(), bash('sed -i s/^/a/ done'), reply],
        prepare: async ({ hub }, run) => {
          await run(hub.comment(1, GOAL));
          const body = `Please rename this. ${'Some words. '.repeat(20)}`;
          const comments = times(size, (index) => ({ path: 'done', line: index + 1, body }));
          return hub.review(2, 'CHANGES_REQUESTED', { comments });
        },
      };
    },
  ],
  "lines in a fork's patch": [
    5000,
    (size) => ({
      worker: [bash(`seq -f 'line %.0f' ${size} > done`)],
      prepare: ({ hub }) => {
        const pull = hub.openPull({ branch: 'main', isFork: true, user: people.stranger });
        hub.pushToFork(pull, { theirs: 'Theirs\n' });
        // A command counts only for a push that came in an earlier second.
        pull.activity[0].timestamp = pull.pushed_at = '2020-01-01T00:00:00Z';
        return hub.comment(pull.number, GOAL);
      },
    }),
  ],
};

async function measure(make, size) {
  const {
    files = { 'README.md': 'A project\n' },
    inputs,
    worker = [],
    verifier = [],
    prepare,
  } = make(size, { hub: () => world.hub });
  // The clock runs fast only so that the one-second spacing of GitHub writes does not hide the product's own time.
  using world = await World.create({
    files,
    script: roles([...worker, complete()], [...verifier, accept()]),
    inputs: { checks: 'test -e done', 'max-turns': 'none', 'max-minutes': '10000', ...inputs },
    speed: 10,
    ownProcess: true,
  });
  const event = (await prepare?.(world, (first) => world.run(first))) ?? world.hub.comment(1, GOAL);
  let longestCard = 0;
  world.hub.interfere = ({ body }) => {
    longestCard = Math.max(longestCard, body?.body?.length ?? 0);
  };
  const started = performance.now();
  const job = world.start(event);
  const memory = watchMemory(job.child.pid, { alone: true });
  const processor = watchProcessor(job.child.pid);
  const { outputs, log } = await job.done;
  if (outputs.status !== 'complete') throw new Error(log);
  const longest = (role) => Math.max(0, ...world.model.requestsBy(role).map(({ tokens }) => tokens));
  return [
    (performance.now() - started) / 1000,
    processor(),
    memory(),
    longestCard,
    longest('worker'),
    longest('verifier'),
  ];
}

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-scale-')));
const lack = await provideBubblewrap(join(process.env.TEST_FOLDER, 'bubblewrap'));
if (lack) throw new Error(lack);
const rows = [];
for (const [name, [usual, make]] of Object.entries(kinds).filter(([kind]) => isWanted(kind))) {
  for (const size of [usual, usual * 10])
    rows.push([`${size.toLocaleString('en-US')} ${name}`, ...(await measure(make, size))]);
}
if (rows.length > 0)
  printTable(
    [
      'Job',
      'Seconds',
      'Processor seconds',
      "The action's peak MiB",
      'Longest post, characters',
      "Worker's longest request, tokens",
      "Verifier's, tokens",
    ],
    rows,
  );
if (isWanted('steps')) await compareJobs(values.before);
rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
