import { quote } from '../../lib/text/shell.ts';
import { type ActionCall, type ActionEffect, type CiRules, line } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'dtolnay/rust-toolchain': (call) =>
      toolchain(call, /^(?:master|v1|[\da-f]{40})$/.test(call.ref) ? 'stable' : call.ref),
    'actions-rs/toolchain': (call) => toolchain(call),
    'actions-rust-lang/setup-rust-toolchain': (call) => toolchain(call),
    'hecrj/setup-rust-action': (call) => toolchain(call, call.inputs['rust-version']),
    'moonrepo/setup-rust': (call) => toolchain(call, call.inputs.channel),
    'actions-rs/cargo': ({ inputs }) => ({
      run: line(inputs['use-cross'] === 'true' ? 'cross' : 'cargo', inputs.command, inputs.args),
    }),
    'actions-rs/clippy-check': ({ inputs }) => ({ run: line('cargo clippy', inputs.args) }),
    'actions-rust-lang/rustfmt': () => ({ run: 'cargo fmt --all --check' }),
    'taiki-e/install-action': installTools,
    'dtolnay/install': installTools,
    'baptiste0928/cargo-install': installTools,
    'taiki-e/cache-cargo-install-action': installTools,
  },
  roles: [
    [/^cargo (?:\+\S+ )?(?:publish(?!.*--dry-run)|release|login|yank)/, 'publish'],
    [/^cross /, 'docker'],
    [/^cargo (?:\+\S+ )?(?:test|nextest)\b.* --target[ =](?!x86_64-unknown-linux-gnu|\$)/, 'platform'],
    [/^cargo (?:\+\S+ )?miri (?:test|nextest|run)/, 'platform'],
    [/^rustup (?:default|override (?:set|add)) \S/, 'switch'],
    // The sandbox provides the stable toolchain.
    [/^rustup (?:update|toolchain install stable|update stable|self update)(?: --no-self-update)?$/, 'none'],
    [/^rustup (?:show|-V|default$|\w+ list)|^cargo (?:clean|tree|metadata)/, 'none'],
    [/^rustup |^cargo (?:\+\S+ )?(?:install(?!.*--path)|binstall|fetch|miri setup)/, 'install'],
    [/^cargo (?:\+\S+ )?(?:update(?!.*--locked)|generate-lockfile|add|remove)|^cargo .*--remove-dev-deps/, 'alter'],
    [/^cargo (?:\+\S+ )?(?:bench(?!.*--no-run)|fuzz run)/, 'benchmark'],
    [/^cargo (?:\+\S+ )?fmt(?!.*--check)/, 'rewrite'],
    [/^cargo llvm-cov report/, 'report'],
    [/^cargo (?:\+\S+ )?(?:build|bench|install|test .*--no-run)/, 'build'],
    [/^cargo (?:\+\S+ )?(?:hack (?:.* )?)?(?:test|nextest|llvm-cov|tarpaulin)\b/, 'test'],
    [/^cargo (?:\+\S+ )?(?:check|clippy|fmt|doc|docs-rs|deny|audit|hack|publish|package)\b|^rustfmt .*--check/, 'lint'],
  ],
  programs: { cargo: 'rust', rustup: 'rust' },
  images: { rust: 'rust' },
  chosenTool: (command) => {
    const version = /^rustup (?:default|override \w+) ["']?([\w.-]+)["']?$/.exec(command)?.[1];
    return version ? { name: 'rust', version } : undefined;
  },
  secondVersion: ({ name, version = '', components = [] }) =>
    name === 'rust' && /^(?:nightly|beta)/.test(version)
      ? {
          setup: line(
            'rustup toolchain install',
            quote(version),
            '--profile minimal',
            ...components.map((one) => `-c ${quote(one)}`),
          ),
          env: { RUSTUP_TOOLCHAIN: version },
        }
      : undefined,
};

function names(text = ''): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function toolchain({ inputs }: ActionCall, fallback?: string): ActionEffect {
  const version = inputs.toolchain ?? fallback;
  const targets = names(inputs.targets ?? inputs.target);
  // The action's `clippy` branch stands for nightly with that component.
  const tool =
    version === 'clippy'
      ? { version: 'nightly', components: ['clippy'] }
      : { version, components: names(inputs.components) };
  return {
    tools: [{ name: 'rust', ...tool }],
    run: targets.length > 0 ? line('rustup target add', ...targets.map(quote)) : undefined,
  };
}

function installTools({ inputs, ref }: ActionCall): ActionEffect {
  const tools = names(inputs.tool ?? inputs.crate ?? ref).map((tool) => {
    const [name = '', version] = tool.split('@');
    return { name: name === 'nextest' ? 'cargo-nextest' : name, version };
  });
  return { tools };
}
