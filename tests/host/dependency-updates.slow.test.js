import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { hostWorld } from '../support/cart-world.js';
import { ciLog } from '../support/ci-log.js';
import { bash, carryOn, complete, roles, write } from '../support/model/script.js';

const BRANCH = 'dependabot/pip/money';
const bot = { login: 'dependabot[bot]', id: 49699333, type: 'Bot' };
const { objective } = load(readFileSync('examples/dependency-updates.yml', 'utf8')).jobs.repair.steps[0].with;
const pin = (version) => `money==${version}\n`;

/** The check passes with the old release and the old call, or with a newer release and the new call. */
async function redUpdate() {
  const checks = 'if grep -q ==1 requirements.txt; then grep -q old app.py; else grep -q new app.py; fi';
  const files = { 'requirements.txt': pin('1.0.0'), 'app.py': 'money.old()\n' };
  const world = await hostWorld({ files, inputs: { objective, checks } });
  const { hub, git } = world;
  const upgradeTo = (version) => git.push(BRANCH, { 'requirements.txt': pin(version) }, { onto: git.tip('main') });
  const fail = (text) => {
    const event = hub.ci(BRANCH, { test: ciLog('pytest', text) });
    return { ...event, payload: { ...event.payload, sender: bot } };
  };
  const close = () => {
    const event = hub.close(2);
    hub.events.at(-1).actor = bot;
    git.git('update-ref', '-d', `refs/heads/${BRANCH}`);
    return event;
  };
  upgradeTo('2.0.0');
  hub.openPull({ branch: BRANCH, user: bot, title: 'Bump money' });
  return Object.assign(world, { upgradeTo, fail, closePull: close });
}

test("a bot's red pull request is repaired in place, and the repair outlasts a force-push and the closing", async () => {
  using world = await redUpdate();
  const { hub, git, model } = world;
  model.script = roles([
    ...[write('requirements.txt', pin('1.0.0')), complete()],
    ...[write('requirements.txt', pin('2.0.0')), write('app.py', 'money.new()\n'), complete()],
  ]);
  const event = world.fail('money has no attribute old');
  expect((await world.run(event)).outputs).toMatchObject({ reason: 'proven', 'pull-request': '2', turns: '2' });
  expect(model.requests[0].text).toContain('money has no attribute old');
  expect(world.posted(/turn-1/, 2)[0]).toContain('requirements.txt: money 2.0.0 → 1.0.0');
  expect(model.requests.at(-1).text).toContain('No file lowers or removes `money 2.0.0`');
  expect(hub.issues.size).toBe(2);

  git.push('main', { 'other.txt': 'x' });
  const remade = world.upgradeTo('3.0.0');
  model.script = roles([complete()]);
  const { outputs } = await world.run(world.fail('It fails again'));
  const head = git.tip(BRANCH);
  expect(outputs).toMatchObject({ reason: 'proven', turns: '3', commit: head });
  expect(git.git('diff', '--name-only', remade, head)).toBe('app.py');
  expect(hub.statuses.at(-1)).toMatchObject({ sha: head, state: 'success' });

  await world.run(world.closePull());
  expect(world.posted(/event/, 2)).toEqual([expect.stringContaining(`git diff --binary ${remade} ${head}`)]);
});

test('a force-push and then a closing during a turn leave the whole repair, without either upgrade', async () => {
  using world = await redUpdate();
  const during = (act, step) => () => {
    act();
    return step;
  };
  world.model.script = roles([
    ...[write('app.py', 'money.new()\n'), carryOn()],
    ...[during(() => world.upgradeTo('3.0.0'), bash('echo x > NOTES')), carryOn()],
    during(() => world.closePull(), carryOn()),
  ]);
  await world.run(world.fail('money has no attribute old'));
  const patch = world.git.read('refs/goals/2', 'work.patch');
  expect(patch.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(['NOTES', 'app.py']);
  expect(world.posted(/^(?!card)/, 2).at(-1)).toContain('git show FETCH_HEAD:work.patch');
});
