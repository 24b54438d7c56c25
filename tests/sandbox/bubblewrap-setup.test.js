// A model of a hosted runner, made of scripts: bubblewrap is absent, AppArmor restricts it, and sudo asks nothing.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setUpBubblewrap } from '../../src/sandbox/bubblewrap-setup.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';

function runner({ profiles = true, sudo = true, packages = true, environment = 'github-hosted' } = {}) {
  const root = scratchFolder();
  const script = (body) => `#!/bin/sh\nPATH=${root}/bin:/usr/bin:/bin\n${body}\n`;
  writeFiles(root, {
    restricted: '1\n',
    'bin/sh': { link: '/bin/sh' },
    bwrap: script(
      `grep -qs "\\"$0\\"" ${root}/profile || grep -q 0 ${root}/restricted || { echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted'; exit 1; }`,
    ),
    'bin/apt-get': script(
      packages
        ? 'case "$*" in *Lists*download*) touch bubblewrap.deb ;; *update) ;; *) exit 100 ;; esac'
        : 'echo "E: Unable to locate package"; exit 100',
    ),
    'bin/dpkg-deb': script(`mkdir -p $3/usr/bin && cp ${root}/bwrap $3/usr/bin/`),
    'bin/sudo': script(sudo ? `shift; echo "$1" >> ${root}/as-root; exec "$@"` : 'exit 1'),
    'bin/sysctl': script(
      `if [ "$1" = -n ]; then cat ${root}/restricted; else echo "\${2#*=}" > ${root}/restricted; fi`,
    ),
    'bin/apparmor_parser': script(
      profiles ? `if [ "$1" = --remove ]; then rm ${root}/profile; else cat > ${root}/profile; fi` : 'exit 1',
    ),
  });
  const read = (name) => (existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8').trim() : undefined);
  return {
    read,
    setUp: (isForFork) =>
      setUpBubblewrap({ PATH: join(root, 'bin'), RUNNER_ENVIRONMENT: environment }, join(root, 'work'), isForFork),
  };
}

(process.platform === 'linux' ? describe : describe.skip)('on a modelled runner', () => {
  test('it unpacks the package without root, allows that one program, and takes the profile back', async () => {
    const { read, setUp } = runner();
    const { program, undo } = await setUp();
    expect(read('profile')).toContain(`"${program}"`);
    expect([read('as-root'), read('restricted')]).toEqual(['apparmor_parser', '1']);
    await undo();
    expect(read('profile')).toBeUndefined();
  });

  test('only where a profile does not help is the restriction lifted, and then put back', async () => {
    const { read, setUp } = runner({ profiles: false });
    const { undo } = await setUp();
    expect(read('restricted')).toBe('0');
    await undo();
    expect(read('restricted')).toBe('1');
  });

  test.each([
    [{ environment: 'self-hosted' }, /RTM_NEWADDR.*AppArmor restricts.*`sandbox: off`/],
    [{ sudo: false }, /RTM_NEWADDR.*`sandbox: off`/],
    [{ packages: false }, /Unable to locate package.*Install the `bubblewrap` package/],
  ])('with %j it changes nothing, and gives the cause and the way out', async (options, message) => {
    const { read, setUp } = runner(options);
    await expect(setUp()).rejects.toThrow(message);
    expect([read('as-root'), read('restricted')]).toEqual([undefined, '1']);
  });

  test('a fork is not pointed at `sandbox: off`, which it would refuse', async () => {
    await expect(runner({ packages: false }).setUp(true)).rejects.toMatchObject({
      message: expect.stringMatching(/package\. A fork's code runs only in the sandbox\.$/),
      advice: 'Fix the runner, then `/goal resume`.',
    });
  });
});
