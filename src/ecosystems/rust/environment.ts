import { type EnvironmentRules, keepLines } from '../ecosystem.ts';
import { OWN_RUSTUP_HOME, toolchains } from './toolchain.ts';

/** Each of these programs may install what `rust-toolchain.toml` asks for. */
const PROXIES = ['rustup', 'cargo', 'rustc', 'rustdoc', 'rustfmt'];
const PROXY = `
own=$home/.rustup
${OWN_RUSTUP_HOME}
program=$(real "$name") && exec "$program" "$@"`;

export const environment: EnvironmentRules = {
  pathVariables: /^(?:CARGO_HTTP_CAINFO|RUSTUP_HOME)$/,
  settings: /^RUSTUP_(?:TOOLCHAIN|DIST_SERVER)$/i,
  homeToolchains: { RUSTUP_HOME: '.rustup' },
  credentials: ['credentials.toml'],
  programFolders: ['.cargo/bin'],
  shims: [{ when: 'rustup', programs: PROXIES, script: PROXY }],
  toolchains,
  runnerCaches: /^repo\/(?:.*\/)?(?:target(?:\/|$)|Cargo\.lock$)/,
  bookkeeping: /^\.cargo\/\.(?:global-cache|package-cache(?:-mutate)?)$/,
  caches: ['.cargo/registry'],
  proxied: ({ url }) => ({ variables: { CARGO_HTTP_PROXY: url } }),
  mirrors: [
    {
      path: '.cargo/config.toml',
      filter: keepLines(/^\s*(?:\[(?!\[)|(?:replace-with|registry|index|proxy|cainfo|protocol)\s*=)/),
    },
  ],
  registries: {
    hosts: ['index.crates.io', 'static.crates.io'],
    namedIn: { '.cargo/config.toml': /^\s*(?:registry|index)\s*=.*/gm },
    wantsLogin: /no token found|token rejected/,
  },
};
