import { parse } from 'jsonc-parser';
import { firstLine } from '../ci-rules.ts';
import { type ConventionRules, type Conventions, keysOf } from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { valueAt } from '../restoring.ts';

export const conventions: ConventionRules = {
  manifest: /^composer\.json$/,
  read,
  pins: { php: [['.php-version', firstLine]] },
};

async function read(project: Project): Promise<Conventions | undefined> {
  if (!project.has('composer.json')) return undefined;
  const test = testOf(project, parse(await project.read('composer.json')));
  return {
    from: 'composer.json',
    tools: ['php', 'composer'],
    setup: ['composer install --no-interaction'],
    tests: test ? [test] : [],
    // Libraries in other languages keep one only to be listed on Packagist.
    unless: test ? undefined : 'other-ecosystem',
  };
}

/** The runner goes before the `test` script, since only a runner can be asked for its tests' names. */
function testOf({ has }: Project, manifest: unknown): string | undefined {
  const packages = keysOf(valueAt(manifest, ['require-dev']));
  const folder =
    has('tests/Pest.php') || ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(has) ? '' : ' tests';
  if (packages.includes('pestphp/pest')) return 'vendor/bin/pest';
  if (packages.includes('phpunit/phpunit') && folder === '') return 'vendor/bin/phpunit';
  if (valueAt(manifest, ['scripts', 'test'])) return 'composer test';
  if (packages.includes('phpunit/phpunit') || (folder === '' && !packages.includes('symfony/phpunit-bridge')))
    return `vendor/bin/phpunit${folder}`;
  return folder === '' ? 'vendor/bin/simple-phpunit' : undefined;
}
