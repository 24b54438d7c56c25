import { upgradeGate } from '../../src/proof/gates/upgrade/index.ts';
import { prove } from '../../src/proof/prove.ts';
import { openPlainWorkspace } from '../support/plain-workspace.js';

let repository, workspace, commit;
beforeAll(async () => ({ repository, workspace, commit } = await openPlainWorkspace()));
afterAll(() => workspace.close());

async function judge({ fork, adopted, base = adopted, head }) {
  const change = { base, head, intent: '', trust: 'worker', pull: { fork, adopted } };
  const options = { checkRunner: { repository }, plan: { checks: [] }, baseline: { commit: base, checks: [] } };
  return (await prove(change, [upgradeGate], options)).gates[0];
}

async function finding(old, upgrade, work) {
  const fork = await commit(old);
  const adopted = await commit(upgrade, fork);
  return judge({ fork, adopted, head: await commit(work, adopted) });
}

const manifest = (dependencies, more) => ({ 'package.json': JSON.stringify({ dependencies, ...more }, null, 2) });
const lock = (packages, host = 'registry.example') => {
  const entry = ([name, [version, more]]) => [
    `node_modules/${name}`,
    { version, resolved: `https://${host}/${name}/-/${name.split('/').at(-1)}-${version}.tgz`, ...more },
  ];
  const text = JSON.stringify({ packages: Object.fromEntries(Object.entries(packages).map(entry)) }, null, 2);
  return { 'package-lock.json': text };
};
const money = (version) => ({ ...manifest({ money: `^${version}` }), ...lock({ money: [version] }) });

test.each([
  ['the old version', money('1.4.0'), 'package.json: money 2.10.0 → 1.4.0'],
  ['a third version that is lower', money('2.9.0'), 'package.json: money 2.10.0 → 2.9.0'],
  ['a release candidate', money('2.10.0-rc.1'), 'money 2.10.0 → 2.10.0-rc.1'],
  ['the lock file alone', lock({ money: ['1.4.0'] }), 'package-lock.json: node_modules/money 2.10.0 → 1.4.0'],
  ['an override', manifest({ money: '^2.10.0' }, { overrides: { money: '1.4.0' } }), 'money 2.10.0 → 1.4.0'],
  ['an alias', manifest({ money: '^2.10.0', cash: 'npm:money@1' }), 'money 2.10.0 → 1`'],
  ['a wider range', manifest({ money: '^1.4.0 || ^2.10.0' }), 'money 2.10.0 → 1.4.0'],
  ['a new manifest', { 'app/package.json': '{"dependencies":{"money":"1.4.0"}}' }, 'app/package.json: money'],
  ['a local copy', manifest({ money: 'file:vendor/money' }), 'money 2.10.0 → none'],
])('going back on an upgrade by %s needs approval', async (_, work, words) => {
  expect(await finding(money('1.4.0'), money('2.10.0'), work)).toMatchObject({
    outcome: 'held',
    note: expect.stringContaining(words),
  });
});

test.each([
  ['code alone', { 'index.js': 'new' }],
  ['a higher version', money('2.10.1')],
  ['a move to another section', manifest({}, { devDependencies: { money: '^2.10.0' } })],
  [
    'a new package, and a lock file that another registry wrote afresh',
    {
      ...manifest({ '@types/money': '^1.0.0', money: '^2.10.0' }),
      ...lock(
        { '@types/money': ['1.0.0', { peerDependencies: { money: '>=1.4.0' } }], money: ['2.10.0'] },
        'b.example',
      ),
    },
  ],
])('an upgrade survives %s', async (_, work) => {
  expect(await finding(money('1.4.0'), money('2.10.0'), work)).toMatchObject({
    outcome: 'passed',
    note: 'No file lowers or removes `money 2.10.0`.',
  });
});

test.each([
  ['requirements.txt', (v) => `flask==3.0.0\nmoney==${v}\n`],
  ['pyproject.toml', (v) => `[project]\ndependencies = ["money>=${v}"]\n`],
  ['Cargo.toml', (v) => `[dependencies]\nmoney = { version = "${v}", features = ["a"] }\n`],
  ['Cargo.lock', (v) => `[[package]]\nname = "money"\nversion = "${v}"\n`],
  ['yarn.lock', (v) => `"money@npm:^1.0.0":\n  version: ${v}\n`],
  ['go.mod', (v) => `require money v${v}\n`],
  ['pom.xml', (v) => `<artifactId>money</artifactId>\n<version>${v}</version>\n`],
  ['build.gradle.kts', (v) => `implementation("org.shop:money:${v}")\n`],
  ['Shop.csproj', (v) => `<PackageReference Include="money" Version="${v}" />\n`],
  ['Dockerfile', (v) => `FROM money:${v}\n`],
])('the versions of %s are read', async (path, text) => {
  const [old, upgrade, work] = ['1.4.0', '1.6.0', '1.5.0'].map((version) => ({ [path]: text(version) }));
  expect((await finding(old, upgrade, work)).note).toContain(`${path}: money 1.6.0 → 1.5.0`);
});

test('a pull request that lowers a version is kept too, and one that sets none has no such gate', async () => {
  expect((await finding(money('2.0.0'), money('1.4.0'), money('2.0.0'))).outcome).toBe('held');
  expect(await finding(money('2.0.0'), { 'rate.js': '1.5' }, money('1.4.0'))).toBeUndefined();
});

test("taking the base's side of a conflict does not drop the upgrade", async () => {
  const start = await commit(manifest({ money: '1.4.0', tax: '1.0.0' }));
  const adopted = await commit(manifest({ money: '2.0.0', tax: '1.0.0' }), start);
  const fork = await commit(manifest({ money: '1.4.0', tax: '1.1.0' }), start);
  const outcomeOf = async (work) =>
    (await judge({ fork, adopted, base: fork, head: await commit(work, fork) })).outcome;
  expect(await outcomeOf({ 'index.js': 'new' })).toBe('held');
  expect(await outcomeOf(manifest({ money: '2.0.0', tax: '1.1.0' }))).toBe('passed');
});

test('a check of the whole pull request sees that its upgrade is undone', async () => {
  const fork = await commit(money('1.4.0'));
  const adopted = await commit(money('2.0.0'), fork);
  const outcomeOf = async (work) =>
    (await judge({ fork, adopted, base: fork, head: await commit(work, adopted) })).outcome;
  expect([await outcomeOf(money('1.4.0')), await outcomeOf({ 'index.js': 'new' })]).toEqual(['held', 'passed']);
});
