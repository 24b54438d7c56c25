import { type CiRules, installs } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'lukka/get-cmake': installs('cmake', 'cmakeVersion'),
    'jwlawson/actions-setup-cmake': installs('cmake', 'cmake-version'),
  },
  roles: [
    [/^(?:lcov|gcovr?|genhtml)\b/, 'report'],
    [/^ctest\b|^(?:meson|ninja) test|^cmake --workflow|^cmake --build .*(?:--target|-t) (?:test|check)\b/, 'test'],
    [/^cmake -E /, 'prepare'],
    [/^clang-format\S* .*-i\b/, 'rewrite'],
    [/^(?:clang-format|clang-tidy|cppcheck)/, 'lint'],
    [/^(?:cmake|meson|ninja|gcc|g\+\+|clang|cc|configure|autoreconf|autogen\.sh)(?: (?!--version)|$)/, 'build'],
  ],
  configures: /(?:^|[\s(])cmake (?!-E|--(?:build|install|version))/,
  // The runner's own compiler stands in, as other versions come from system packages or from older runners.
  adapt: (command) => command.replace(/(?<=(?:\bCC|\bCXX|_COMPILER)=["']?(?:gcc|g\+\+|clang\+*))-\d[\d.]*/g, ''),
  programs: { cmake: 'cmake', ctest: 'cmake', ninja: 'ninja', meson: 'meson' },
};
