import type { EnvironmentRules } from '../ecosystem.ts';
import { keepLines } from '../keep-lines.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^(?:CARGO_HTTP_CAINFO|RUSTUP_HOME)$/,
  settings: /^RUSTUP_(?:TOOLCHAIN|DIST_SERVER)$/i,
  homeToolchains: { RUSTUP_HOME: '.rustup' },
  credentials: ['credentials.toml'],
  caches: ['.cargo/registry'],
  mirrors: [
    {
      path: '.cargo/config.toml',
      filter: keepLines(/^\s*(?:\[(?!\[)|(?:replace-with|registry|index|proxy|cainfo|protocol)\s*=)/),
    },
  ],
};
