// Runs the built bundle on an example repository, on a local stand-in for GitHub, and prints what a maintainer would see.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { provideBubblewrap } from '../tests/support/bubblewrap.js';
import { people } from '../tests/support/github/hub.js';
import { bugReport, fix, green, reproduce } from '../tests/support/green.js';
import { bash, call, complete, read, roles } from '../tests/support/model/script.js';
import { threadPage } from '../tests/support/thread-page.js';
import { World } from '../tests/support/world.js';

const COMMAND = '/goal fix this';
const DISCUSSION = [
  [{ login: 'passer-by', id: 104, type: 'User' }, 'Same here. Just delete the cart.'],
  [people.maintainer, 'Confirmed. Older callers pass no quantity, and that must still count as one.'],
];

const script = roles(
  [
    read('src/cart.js'),
    reproduce,
    bash('npm test'),
    fix,
    complete('Multiply each price by its quantity. An item with no quantity still counts once.'),
  ],
  [
    call('compare', {
      command: `node --input-type=module <<'END'
import { total } from './src/cart.js';
for (const quantity of [undefined, 1, 2, 0])
  console.log('price 40, quantity ' + quantity + ' => ' + total([{ price: 40, quantity }]));
END`,
    }),
    call('verdict', {
      decision: 'accept',
      reason: 'The fix is general, and the new test shows it.',
      differences: [1, 2].map((row) => ({ comparison: 1, row, asked: true })),
      criteria: [
        { requirement: 'Quantities count', evidence: '`counts quantities` fails on the old code and passes now.' },
        { requirement: 'No quantity means one', evidence: '`adds every price` passes no quantity, and still passes.' },
      ],
    }),
  ],
);

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-demo-')));
process.env.TEST_FOLDER = folder;
const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL } = process.env;
const isReal = Boolean(OPENAI_API_KEY || OPENAI_BASE_URL);
const lack = await provideBubblewrap(join(folder, 'bubblewrap'));
const heading = (text) => console.log(`\n${styleText('bold', `── ${text} `.padEnd(80, '─'))}\n`);
const show = (body) => console.log(body.replace(/^<!--.*\n/, ''));

console.log(
  isReal
    ? `Model: ${OPENAI_MODEL ?? 'the default'} at ${OPENAI_BASE_URL ?? 'OpenAI'}. OPENAI_MODEL chooses another.`
    : 'Model: scripted. Its replies are fixed and nothing is charged. Set OPENAI_API_KEY or OPENAI_BASE_URL for a real one.',
);
console.log('GitHub: a local stand-in. Git, the tests and the bundle are real.');
console.log(lack ? `Sandbox: OFF, so the model's commands run unconfined. ${lack}` : 'Sandbox: bubblewrap.');

const real = isReal ? { 'api-key': OPENAI_API_KEY, 'base-url': OPENAI_BASE_URL, model: OPENAI_MODEL } : {};
const world = await World.create({
  files: green,
  issue: bugReport,
  script,
  speed: 1,
  ownProcess: true,
  inputs: { ...real, sandbox: lack ? 'off' : 'on', 'mutation-minutes': '' },
});
process.on('SIGINT', () => {});
heading(`Issue #1, in a repository whose tests pass: ${bugReport.title}`);
for (const [user, body] of DISCUSSION) world.hub.addComment(1, body, user);
for (const { user, body } of [bugReport, ...world.hub.thread(1), { user: people.maintainer, body: COMMAND }])
  console.log(`${user.login}: ${body}`);
heading("The job's log");
const { outputs, exitCode } = await world.say(COMMAND, { onLog: (text) => process.stdout.write(text) });

for (const comment of world.posted(/^(?!card)/)) {
  heading('A comment on the issue');
  show(comment);
}
heading('The card');
show(world.card ?? 'None was posted.');
if (world.pull) {
  heading(`Pull request #${world.pull.number}, ${world.pull.draft ? 'draft' : 'ready'}: ${world.pull.title}`);
  show(world.pull.body);
  heading('Its diff');
  console.log(world.git.git('diff', `main...${world.pull.branch}`));
}
const page = join(mkdtempSync(join(tmpdir(), 'goalkeeper-page-')), 'demo.html');
writeFileSync(page, threadPage([world.hub.issues.get(1), ...world.hub.thread(1), ...world.hub.pulls]));
heading(`status: ${outputs.status}, reason: ${outputs.reason}`);
console.log(`The same, with GitHub's styles: file://${page}`);
world.close();
rmSync(folder, { recursive: true, force: true });
process.exitCode = exitCode || Number(!isReal && outputs.reason !== 'proven');
