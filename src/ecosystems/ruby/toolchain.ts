import { type Toolchain, uses } from '../toolchain.ts';

export const toolchains: readonly Toolchain[] = [
  {
    name: 'ruby',
    step: uses('ruby/setup-ruby@v1', 'ruby-version'),
    // A distribution's Ruby may come without Bundler.
    probe: 'command -v bundle >/dev/null\nruby --version',
    spell: (version) => version.replace(/^ruby-?/, ''),
    installations: ['"$RUNNER_TOOL_CACHE"/Ruby/*/*', '"$RBENV_ROOT"/versions/*', '"$ASDF_DATA_DIR"/installs/ruby/*'],
    conda: ['ruby'],
    // Native gems are built with the machine's compiler, in place of the one that built Ruby.
    adaptConda: String.raw`perl -pi -e 's{[^\s"=]*-conda\w*-linux-gnu-(?=[a-z])}{}g' "$PREFIX"/lib/ruby/*/*/rbconfig.rb`,
    adaptPackages: `
offer RUBYLIB "$ROOT/usr/lib/ruby/vendor_ruby"
gems=$ROOT/usr/share/rubygems-integration/all
[ ! -d "$gems" ] || printf 'export GEM_PATH=%s\\n' "$gems" ''`,
  },
];
