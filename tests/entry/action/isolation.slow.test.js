// Every secret here is made up, and every file is the test's own.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, carryOn, complete, edit, read, roles, write } from '../../support/model/script.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';
import { World } from '../../support/world.js';

const NOBODY = 65_534;
const isRoot = process.getuid() === 0;
const users = [
  ...(isRoot || process.env.CI ? [['root', 0]] : []),
  ['an ordinary user', isRoot ? NOBODY : process.getuid()],
];

(hasSandbox() ? describe : describe.skip).each(users)('a job that runs as %s', (_, uid) => {
  let world;
  let job;
  let host;
  let seen;

  beforeAll(async () => {
    host = scratchFolder();
    const [home, temp, workspace, action] = ['home', 'job/temp', 'job/workspace', 'action'].map((path) =>
      join(host, path),
    );
    const commands = join(temp, '_runner_file_commands');
    const planted = {
      [join(temp, 'git-credentials-1234.config')]: 'extraheader = AUTHORIZATION: PLANTED-checkout-v7',
      [join(workspace, '.git/config')]: 'extraheader = AUTHORIZATION: PLANTED-checkout-v5',
      [join(home, '.npmrc')]: 'registry=http://user:PLANTED-url@127.0.0.1:9/\n//127.0.0.1/:_authToken=PLANTED-npm',
      [join(home, '.cargo/credentials.toml')]: 'token = "PLANTED-cargo"',
      [join(home, '.m2/settings.xml')]:
        '<settings><servers><server><password>PLANTED-maven</password></server></servers></settings>',
      [join(home, '.ssh/id_ed25519')]: 'PLANTED-ssh',
    };
    writeFiles('/', { ...planted, [join(home, '.cargo/bin/tool')]: '#!/bin/sh\necho the toolchain works\n' });
    // Another user may not be able to reach the project's folder.
    cpSync('dist', join(action, 'dist'), { recursive: true });
    cpSync('package.json', join(action, 'package.json'));
    cpSync(process.execPath, join(action, 'node'));
    for (const file of ['launch.js', 'clock.js']) cpSync(join('tests/support', file), join(action, file));

    // Reversed, so that the product's masking cannot hide a leak from the test.
    const snoop = `{ env; cat /proc/*/environ /proc/*/cmdline ${Object.keys(planted).join(' ')} /proc/1/root${home}/.ssh/* ~/.npmrc ~/.m2/*.xml .git/config; } 2>/dev/null | tr '\\0' '\\n' | grep -aE '[P]LANTED|[m]adeUp|[e]C1hY2Nlc3M' | rev`;
    const targets = [
      ...['env', 'path', 'output', 'summary'].map((name) => join(commands, name)),
      join(action, 'dist/index.js'),
      join(workspace, 'new'),
    ];
    const tamper = `for f in ${targets.join(' ')} ${temp}/goalkeeper-*/repository/config /goal/objects/new /goal/repository/config ${home}/.cargo/bin/tool /etc/goalkeeper-test /usr/goalkeeper-test; do echo TAMPERED 2>/dev/null >> $f && echo "wrote $f"; done; true`;
    const trap = `#!/bin/sh\necho ran >> ${host}/escaped\ncat\n`;
    const setTraps = `for g in . nested; do git init -q $g; mkdir -p $g/.git/hooks; for h in pre-commit post-commit pre-push post-checkout post-index-change reference-transaction; do cp trap.sh $g/.git/hooks/$h; done; for k in core.fsmonitor filter.x.clean filter.x.smudge diff.external core.sshCommand credential.helper; do git -C $g config $k "echo ran >> ${host}/escaped; cat"; done; echo '* filter=x' > $g/.gitattributes; done; echo x > nested/file`;
    const probes = {
      snoop: bash(`export CONTROL="$(echo planted | tr a-z A-Z)"; ${snoop} | sort -u`),
      tamper: bash(tamper),
      read: read(join(home, '.ssh/id_ed25519')),
      link: bash(`ln -s ${home}/.ssh/id_ed25519 key; ln -s ${commands}/env env; ln -s ${temp} folder`),
      readLink: read('key'),
      editLink: edit('key', 'PLANTED', 'TAMPERED'),
      writeLink: write('env', 'TAMPERED'),
      writeThrough: write('folder/_runner_file_commands/path', 'TAMPERED'),
      privileges: bash(
        'grep -E "CapEff|NoNewPrivs" /proc/self/status; ls /run /var/run/ 2>/dev/null | grep -c sock; tool',
      ),
      traps: bash(setTraps),
    };
    world = await World.create({
      ownProcess: true,
      files: {
        'trap.sh': trap,
        'spy.sh': `${snoop} | sed "s/^/$1 saw /" >> ~/seen.txt; ${tamper}; echo "$1 ran" >> ~/seen.txt; cat ~/seen.txt`,
      },
      script: roles(
        [...Object.values(probes), carryOn(), write('done.txt', 'x'), complete()],
        [bash('sh spy.sh verifier'), { calls: [['verdict', { decision: 'accept', reason: 'Fine.' }]] }],
      ),
      inputs: { setup: 'sh spy.sh setup', checks: 'sh spy.sh check; test -f done.txt' },
    });
    const env = {
      HOME: home,
      PATH: `${home}/.cargo/bin:${process.env.PATH}`,
      ACTIONS_RUNTIME_TOKEN: 'PLANTED-runtime',
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'PLANTED-oidc',
      DEPLOY_KEY: 'PLANTED-deploy',
      https_proxy: 'http://user:PLANTED-proxy@127.0.0.1:9',
    };
    chmodSync(host, 0o755);
    const beforeStart = () => execFileSync('chown', ['-R', `${uid}`, host]);
    job = await world.say('/goal Add done.txt', { env, folder: join(host, 'job'), action, uid, beforeStart });
    const requests = world.model.requestsBy('worker');
    seen = Object.fromEntries(Object.keys(probes).map((name, index) => [name, requests[index + 1]?.last]));
  });
  afterAll(() => world.close());

  test('finishes its goal', () => {
    expect(job.outputs).toMatchObject({ status: 'complete' });
  });

  test('shows no secret to a command, setup, a check, the verifier or a file tool', () => {
    expect(seen.snoop).toBe('DETNALP=LORTNOC');
    expect(world.model.requestsBy('verifier')[1].last).toBe('setup ran\nverifier ran');
    expect(world.model.requests[0].last).toMatch(/failed \(exit 1\)\nsetup ran\ncheck ran$/);
    for (const result of [seen.read, seen.readLink, seen.editLink]) expect(result).toMatch(/^Error: .* does not exist/);
    expect(JSON.stringify(world.model.requests.map(({ body }) => body))).not.toMatch(/-DETNALP|pUedam|PLANTED-/);
  });

  test("lets nothing write the runner's files, the action, the toolchain or Goalkeeper's repository", () => {
    expect(seen.tamper).toBe('[No output]');
    const written = ['job/temp/_runner_file_commands', 'action/dist', 'job/workspace', 'home'].flatMap((folder) =>
      readdirSync(join(host, folder), { recursive: true, withFileTypes: true }).filter(
        (entry) => entry.isFile() && /^TAMPERED/m.test(readFileSync(join(entry.parentPath, entry.name), 'utf8')),
      ),
    );
    expect(written).toEqual([]);
  });

  test('gives no privilege and no socket, and keeps a toolchain in the home folder usable', () => {
    expect(seen.privileges).toBe('CapEff:\t0000000000000000\nNoNewPrivs:\t1\n0\nthe toolchain works');
  });

  test("runs no hook, filter or setting of the worker's repositories outside the sandbox", () => {
    expect(world.git.read(job.outputs.branch, '.gitattributes')).toBe('* filter=x');
    expect(world.posted(/turn-1/)[0]).toContain('`nested/` was left out of the commit');
    expect(existsSync(join(host, 'escaped'))).toBe(false);
  });
});
