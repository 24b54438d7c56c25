import { type CiRules, installs } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: { 'lukka/get-cmake': installs('cmake', 'cmakeVersion') },
  // The runner's own compiler stands in, as other versions come from system packages or from older runners.
  adapt: (command) => command.replace(/(?<=(?:\bCC|\bCXX|_COMPILER)=["']?(?:gcc|g\+\+|clang\+*))-\d[\d.]*/g, ''),
};
