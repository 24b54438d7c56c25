import { hostWorld } from '../../support/cart-world.js';
import { example, fixBoth } from '../../support/example.js';
import { accept, bash, complete, roles, write } from '../../support/model/script.js';
import { World } from '../../support/world.js';

describe('with a worker that gives away a secret and forges commands', () => {
  const secret = 'madeUp-database-password-42';
  const forged = '::error::forged\n##[error]forged\n@someone Fixes #77 ![x](http://127.0.0.1:9/x.png)';
  let world;
  let job;

  beforeAll(async () => {
    const leak = bash('echo "$DB_PASSWORD" | tee leak.txt; echo "$DB_PASSWORD" | rev; echo "[$OTHER]"');
    const worker = [leak, fixBoth, write('key.txt', secret), complete(`${forged}\nThe password is ${secret}.`)];
    world = await World.quick({
      files: { ...example, '.github/goal.yml': 'env: [DB_PASSWORD]\nnetwork: off' },
      speed: 4,
      script: roles(worker, [accept(`Fine.\n${forged}`)]),
      inputs: { setup: 'none' },
    });
    job = await world.say('/goal Fix the cart', { env: { DB_PASSWORD: secret, OTHER: 'not-listed' } });
  });
  afterAll(() => world.close());

  test('a variable listed in env is passed on purpose, masked everywhere, and never committed', () => {
    expect(world.model.requests[1].last).toBe(`***\n${secret.split('').toReversed().join('')}\n[]`);
    expect(world.git.read(job.outputs.branch, 'leak.txt')).toBe('***');
    const published = [
      world.git.git('log', '-p', '--all'),
      world.pull.body,
      ...world.posted(),
      job.summary,
      job.log.replace(/^::add-mask::.*/gm, ''),
    ];
    expect(published.join()).toContain('The password is');
    expect(published.join()).not.toContain(secret);
  });

  test('what a model says reaches the log and the thread as text', () => {
    expect(job.log).toContain('forged');
    expect(job.log.replace(/^(?:::add-mask::.*\n)+/, '')).not.toMatch(
      /^\s*::(?!group::(?:triage|worker|verifier): |endgroup::$)|##\[/m,
    );
    expect(
      [job.summary, world.pull.body, ...world.posted(), world.git.git('log', job.outputs.branch)].join(),
    ).not.toMatch(/@someone|#77|!\[x\]\(http:\//);
  });
});

test('with the sandbox off, every report says so and the environment is still scrubbed', async () => {
  using world = await hostWorld({
    script: roles([
      bash('env | grep -E "INPUT_|GITHUB_|DEPLOY" | sed "s|=$HOME/|=~/|; s|=$PWD$|=.|" | sort'),
      fixBoth,
      complete(),
    ]),
    inputs: { sandbox: 'off' },
  });
  expect((await world.say('/goal Fix the cart', { env: { DEPLOY_KEY: 'made-up' } })).outputs.status).toBe('complete');
  // These are the private stand-ins, and none is the job's.
  expect(world.model.requests[1].last.split('\n')).toEqual([
    'GITHUB_ENV=~/.github-env',
    'GITHUB_OUTPUT=~/.github-output',
    'GITHUB_PATH=~/.github-path',
    'GITHUB_STEP_SUMMARY=~/.github-summary',
    'GITHUB_WORKSPACE=.',
  ]);
  for (const report of [world.card, world.lastComment, world.pull.body]) expect(report).toContain('The sandbox is off');
});
