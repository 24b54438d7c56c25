import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, parse } from 'jsonc-parser';
import type { Ecosystem } from '../ecosystem.ts';
import { valueAt, withJsonKeys } from '../restoring.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { output } from './output.ts';
import { toolchains } from './toolchain.ts';

export const php: Ecosystem = {
  name: 'php',
  ci,
  conventions,
  files: {
    extensions: ['.php'],
    configuration: ['{phpunit,phpstan,psalm,phpcs,.phpcs}*.{xml,neon}{,.dist}', '{.php-cs-fixer*.php,pint.json}'],
    tests: ['Tests/**', '*{Test.php,.phpt}'],
    manifests: { 'composer.json': restoreComposer },
    dependenciesOnly: { 'composer.json': (before, after) => withJsonKeys(before, after, ['require', 'require-dev']) },
    // `vendor` is missing because Go projects commit theirs. What setup installs there is left out anyway.
    generated: ['.phpunit.cache'],
  },
  commands,
  output,
  environment: {
    programFolders: ['.config/composer/vendor/bin'],
    toolchains,
    registries: { hosts: ['repo.packagist.org', 'packagist.org'] },
  },
};

function restoreComposer(before: string, after: string): string {
  return ['scripts', 'autoload-dev'].reduce((text, key) => {
    const old = valueAt(parse(before), [key]);
    return isDeepStrictEqual(old, valueAt(parse(text), [key])) ? text : applyEdits(text, modify(text, [key], old, {}));
  }, after);
}
