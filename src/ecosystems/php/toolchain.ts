import { type Toolchain, uses } from '../toolchain.ts';

const EXTENSIONS = ['bcmath', 'curl', 'gd', 'intl', 'mbstring', 'mysql', 'pgsql', 'sqlite3', 'xml', 'zip'];

/** Any PHP finds the distribution's libraries. Its extensions fit only its own PHP, so a script gives them to that. */
const ADAPT_PACKAGES = String.raw`
mkdir -p "$ROOT/php/all"
if [ -d "$ROOT/usr/share/php" ]; then
  echo "include_path=.:$ROOT/usr/share/php:/usr/share/php" > "$ROOT/php/all/libraries.ini"
  echo "export PHP_INI_SCAN_DIR=:$ROOT/php/all"
fi
for file in "$ROOT"/usr/share/php[0-9]*/*/*.ini; do
  [ -f "$file" ] || continue
  php=$(echo "$file" | sed -E 's|.*/(php[0-9.]+)-.*|\1|')
  modules=$(echo "$ROOT"/usr/lib/php/2*)
  mkdir -p "$ROOT/php/$php" "$ROOT/usr/bin"
  sed "s|extension=|&$modules/|" "$file" > "$ROOT/php/$php/$(sed -n 's/^; priority=//p' "$file")-$(basename "$file")"
  echo 'memory_limit=-1' > "$ROOT/php/$php/memory.ini"
  rm -f "$ROOT/usr/bin/php"
  printf '#!/bin/sh\nPHP_INI_SCAN_DIR=":%s/all:%s" exec %s "$@"\n' "$ROOT/php" "$ROOT/php/$php" "$php" > "$ROOT/usr/bin/php"
  chmod +x "$ROOT/usr/bin/php"
done`;

export const toolchains: readonly Toolchain[] = [
  {
    name: 'php',
    step: uses('shivammathur/setup-php@v2', 'php-version'),
    packages: ['cli', ...EXTENSIONS].map((name) => `php-${name}`),
    adaptPackages: ADAPT_PACKAGES,
    conda: ['php'],
  },
  { name: 'composer', step: uses('shivammathur/setup-php@v2'), packages: ['composer'], needs: 'php' },
];
