// Real runtimes and packages, from conda-forge and Debian's archive, in the sandbox and with the network closed.
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { withRecipe } from '../support/recipe.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const packages = (...names) => names.map((name) => ({ name, isPackage: true }));

const PHP_FILES = {
  'ATest.php':
    '<?php class ATest extends PHPUnit\\Framework\\TestCase { function testA() { $this->assertSame(1, mb_strlen("é")); } }',
};

const CASES = {
  databases: {
    tools: [
      { name: 'postgresql', version: '16' },
      { name: 'mysql-server', version: '8' },
      { name: 'redis-server', version: '5' },
    ],
    command: 'postgres -V && psql -V && mysqld -V && mysql -V && redis-server -v',
    prints: /PostgreSQL\) 16\.[\s\S]*mysqld +Ver 8\.[\s\S]*mysql +Ver 8\.[\s\S]*Redis server/,
    notes: [expect.stringContaining('`redis-server 5` could not be installed, so redis-server 6.')],
  },
  'an old PostgreSQL, with its time zones': {
    tools: [{ name: 'postgresql', version: '10' }],
    command: `initdb ~/db >/dev/null && echo "select timestamptz '2020-01-01 12:00Z' at time zone 'Asia/Tokyo'" |
      postgres --single -D ~/db postgres`,
    prints: /2020-01-01 21:00:00/,
  },
  'Ruby, with a library of Debian and a native extension': {
    tools: [{ name: 'ruby', version: '3.4.4' }, ...packages('ruby-rspec')],
    files: {
      'extconf.rb': "require 'mkmf'\nabort unless have_func('rb_define_module')\ncreate_makefile('native')",
      'native.c': '#include <ruby.h>\nvoid Init_native(void) { rb_define_module("Native"); }',
      'spec/a_spec.rb': "require './native'\ndescribe(Native) { it('loads') { expect(RUBY_VERSION).to eq('3.4.4') } }",
    },
    command: 'bundle --version && ruby extconf.rb && make && rspec',
    prints: /1 example, 0 failures/,
  },
  'PHP, with Composer and PHPUnit': {
    tools: [{ name: 'php', version: '8.2' }, { name: 'composer' }, ...packages('phpunit')],
    files: PHP_FILES,
    command: 'php -m && composer --version && phpunit ATest.php',
    prints: /\ngd\n[\s\S]*pdo_mysql[\s\S]*Composer version[\s\S]*OK \(1 test/,
  },
  'a newer PHP than Debian has': {
    tools: [{ name: 'php', version: '^8.4' }, { name: 'composer' }, ...packages('phpunit')],
    files: PHP_FILES,
    command: 'php --version && composer --version && phpunit ATest.php',
    prints: /^PHP 8\.[4-9][\s\S]*Composer version[\s\S]*OK \(1 test/,
  },
  'Java 8, with Maven': {
    tools: [
      { name: 'java', version: '8' },
      { name: 'maven', version: '3.9' },
    ],
    files: { 'A.java': 'class A { public static void main(String[] a) { System.out.println("ran"); } }' },
    command: 'javac A.java && java A && mvn --batch-mode --version',
    prints: /^ran\nApache Maven 3\.9[\s\S]*Java version: 1\.8/,
  },
  '.NET': {
    tools: [{ name: 'dotnet', version: '8.0.x' }],
    files: { 'nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>' },
    command: 'dotnet new console -o app && dotnet run --project app',
    prints: /Hello, World!/,
  },
  nextest: {
    tools: [{ name: 'cargo-nextest' }],
    files: { 'Cargo.toml': '[package]\nname = "a"\nedition = "2021"', 'src/lib.rs': '#[test] fn a() {}' },
    command: 'cargo nextest run',
    prints: /1 test run: 1 passed/,
  },
  'Python, with python-ldap built against libldap2-dev': {
    tools: [{ name: 'python', version: '3.14' }, ...packages('libldap2-dev', 'libsasl2-dev')],
    files: {
      'requirements.txt': 'python-ldap==3.4.4',
      'a.c': '#include <ldap.h>\n#include <stdio.h>\nint main(void) { puts(ldap_err2string(0)); }',
    },
    command: `cc a.c $(pkg-config --cflags --libs ldap) && ./a.out && pip install -qr requirements.txt &&
      python -c 'import ldap, sys; print(ldap.__version__, sys.version)'`,
    prints: /^Success[\s\S]*3\.4\.4 3\.14\./,
  },
  'libvips, beside packages that are installed, are only on conda-forge, or do not exist': {
    tools: packages('bash', 'libvips', 'no-such-package', 'libvips-tools', 'typos'),
    command: `vips black a.png 7 5 && vipsheader a.png && python3 -c 'import ctypes; ctypes.CDLL("libvips.so.42")' && typos -V`,
    prints: /a\.png: 7x5[\s\S]*typos-cli/,
    notes: [expect.stringContaining('`no-such-package` could not be installed')],
  },
  'a machine without micromamba, whose checkouts cannot reach the channel': {
    tools: [{ name: 'just' }],
    hides: 'micromamba',
    command: 'just --version; ls /goal/tools/conda/bin; curl -sSI https://conda.anaconda.org/',
    prints: /^just \d.*\nmicromamba\n.*403/,
  },
  'a Node that nodejs.org may not be asked for': {
    tools: [{ name: 'node', version: '18' }],
    command: 'node --version && npm --version',
    prints: /^v18\..*\n\d+\./,
  },
};

let project;
afterEach(() => project.workspace.close());

test.each(Object.keys(CASES))(
  '%s',
  async (title) => {
    const { tools, files, hides = '.keep', command, prints, notes = [] } = CASES[title];
    const bin = `${scratchFolder()}/machine/bin`;
    writeFiles(bin, { [hides]: '#!/bin/sh\nexit 127' });
    const host = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
    project = await withRecipe({ host, tools, files, network: false, allowList: new AllowList([], true) });
    project.limits.seconds = 600;
    const { failure, say, ...result } = await project.open();
    expect(failure).toBeUndefined();
    expect({ notes: result.notes, output: await say(command) }).toEqual({
      notes,
      output: expect.stringMatching(prints),
    });
  },
  900_000,
);
