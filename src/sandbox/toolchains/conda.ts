/** Also keeps a name from being read as an option, a channel, a file or an address. */
export const PACKAGE_NAME = /^[a-z0-9](?:[a-z0-9_.+-]{0,98}[a-z0-9+])?(?<!\.conda|\.bz2|\.deb)$/;

/** Defines `mamba`. An old micromamba cannot skip the packages' own scripts, so it counts as none. */
const MICROMAMBA = `
export MAMBA_ROOT_PREFIX=$TOOLS/conda
mkdir -p "$MAMBA_ROOT_PREFIX"
[ ! -s "$TMPDIR/conda.pem" ] || export CURL_CA_BUNDLE=$TMPDIR/conda.pem
[ -z "$CONDA_PROXY" ] || export https_proxy=$CONDA_PROXY
authorities=\${CURL_CA_BUNDLE:-$SSL_CERT_FILE}
PATH=$MAMBA_ROOT_PREFIX/bin:$PATH
if [[ $(micromamba create --help 2>&1) != *--skip-run-link-scripts* ]]; then
  case $(uname -sm) in
    'Linux x86_64') platform=linux-64 sum=8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd ;;
    'Linux aarch64') platform=linux-aarch64 sum=e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f ;;
    *) echo 'Install micromamba 2.9 or later.'; exit 1 ;;
  esac
  curl -fsSL --connect-timeout 15 -o micromamba.tar.bz2 "$CHANNEL/$platform/micromamba-2.9.0-0.tar.bz2"
  echo "$sum  micromamba.tar.bz2" | sha256sum --check --quiet
  tar -xjf micromamba.tar.bz2 -C "$MAMBA_ROOT_PREFIX" --no-same-owner bin/micromamba
  hash -r
fi
mamba() {
  micromamba "$@" --no-rc --override-channels --channel "$CHANNEL" --repodata-ttl 86400 \${authorities:+--ssl-verify "$authorities"}
}`;

/** Prints the released versions of the package `NAME`. */
export const LIST_CONDA = `${MICROMAMBA}
mamba search --json "$NAME" | sed -nE 's/^ *"version": "([0-9][0-9.]*)",?$/\\1/p' | sort -u`;

/**
 * Installs the packages `NAMES`, the first in the version `RELEASE`, in `$TOOL/env`. Only their own programs are linked
 * into `$TOOL/bin`, so that a dependency such as Python hides nothing. If they have none, all that are new here are.
 */
export const INSTALL_CONDA = `
PREFIX=$TOOL/env
if [ ! -d "$TOOL/bin" ]; then
  ${MICROMAMBA}
  set -- $NAMES
  rm -rf "$TOOL"
  mamba create --quiet --yes --skip-run-link-scripts --no-pyc --prefix "$PREFIX" "$1\${RELEASE:+==$RELEASE}" "\${@:2}"
  mkdir "$TOOL/bin"
  for name; do
    for program in $(sed -nE 's|^ *"(s?bin/[^/"]+)",?$|\\1|p' "$PREFIX/conda-meta/$name"-[0-9]*.json); do
      ln -sf "$PREFIX/$program" "$TOOL/bin/"
    done
  done
  [ -n "$(ls "$TOOL/bin")" ] || for program in "$PREFIX"/bin/*; do
    [ ! -e "$program" ] || command -v "\${program##*/}" >/dev/null || ln -s "$program" "$TOOL/bin/"
  done
fi`;

/** Prints where compilers and programs find the libraries of a package that `INSTALL_CONDA` installed. */
export const EXPORT_CONDA_LIBRARIES = `
mkdir -p "$TOOL/lib"
for library in $(sed -nE 's|^ *"(lib/[^/"]+\\.so[0-9.]*)",?$|\\1|p' "$PREFIX/conda-meta/$NAMES"-[0-9]*.json); do
  printf 'export %s\\n' {LD_,}LIBRARY_PATH="$TOOL/lib" {C,CPLUS}_INCLUDE_PATH="$PREFIX/include" PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig"
  ln -sf "$PREFIX/$library" "$TOOL/lib/"
done`;
