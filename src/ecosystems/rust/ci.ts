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
  images: { rust: 'rust' },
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
