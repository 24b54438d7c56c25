import { type Toolchain, uses } from '../toolchain.ts';

/**
 * Makes the folder `$own` a rustup home that starts with all of `$RUSTUP_HOME`, and moves there. It holds a link for
 * each file, so rustup can add and remove files. The lists that rustup edits in place are copied, and so is the
 * compiler, which looks for targets beside its real file. The manual's many thousand pages are left out.
 */
export const OWN_RUSTUP_HOME = `
if [ ! -d "$own/toolchains" ]; then
  base=\${RUSTUP_HOME:-/nonexistent}
  mkdir -p "$own/toolchains"
  for toolchain in "$base"/toolchains/*/; do
    [ -d "$toolchain" ] || continue
    copy=$own/toolchains/$(basename "$toolchain")
    mkdir -p "$copy/share/doc/rust/html"
    for part in "$toolchain"* "$toolchain"share/* "$toolchain"share/doc/* "$toolchain"share/doc/rust/*; do
      link=$copy/\${part#"$toolchain"}
      if [ -e "$part" ] && [ ! -e "$link" ]; then cp -Rs "$part" "$link" 2>/dev/null || cp -R "$part" "$link"; fi
    done
    for file in "$toolchain"lib/rustlib/* "$toolchain"lib/librustc_driver* "$toolchain"bin/rustc; do
      link=$copy/\${file#"$toolchain"}
      if [ -f "$file" ]; then rm "$link" && cp "$file" "$link"; fi
    done
  done
  if [ -d "$base/update-hashes" ]; then cp -R "$base/update-hashes" "$own/"; fi
  {
    echo 'auto_self_update = "disable"'
    grep -sv ^auto_self_update "$base/settings.toml" || echo 'version = "12"'
  } > "$own/settings.toml"
fi
export RUSTUP_HOME=$own`;

const PROBE = `
export RUSTUP_AUTO_INSTALL=0
case $VERSION in [a-z]*) ! command -v rustup >/dev/null || rustup show active-toolchain | grep -q "^$VERSION-" ;; esac
for component in $COMPONENTS; do
  rustup component list --installed | grep -qE "^\${component%-preview}(-|$)" || "cargo-\${component#rust}" --version >/dev/null
done
rustc --version`;

const INSTALL = `
own=$TOOL
${OWN_RUSTUP_HOME}
toolchain=\${VERSION:-$LOWEST}
toolchain=\${toolchain:-$(rustup default 2>/dev/null | cut -d ' ' -f 1 || true)}
toolchain=\${toolchain:-stable}
installed=$(rustup toolchain list | cut -d ' ' -f 1 | grep -E "^$toolchain(\\.[0-9]+)?(-[a-z]|$)" | tail -n 1 || true)
[ -n "$installed" ] || rustup toolchain install "$toolchain" --profile minimal --no-self-update
rustup default "\${installed:-$toolchain}"
for component in $COMPONENTS; do rustup component add "$component"; done`;

export const toolchains: readonly Toolchain[] = [
  {
    name: 'rust',
    step: (version) => `uses: dtolnay/rust-toolchain@${version || 'stable'}`,
    probe: PROBE,
    knowsChannels: true,
    homeVariable: 'RUSTUP_HOME',
    install: INSTALL,
  },
  { name: 'cargo-nextest', step: uses('taiki-e/install-action@nextest'), conda: ['cargo-nextest'] },
];
