import { type EnvironmentRules, keepLines } from '../ecosystem.ts';
import { toolchains } from './toolchain.ts';

const PIP_FILES = ['.config/pip/pip.conf', '.pip/pip.conf'];
const pip = keepLines(/^\s*(?:\[|(?:(?:extra-)?index-url|trusted-host|cert|proxy|timeout|find-links)\s*[=:]|https?:)/);

/**
 * The first use of Python makes an environment in the home that also sees the host's packages, so pip installs there.
 * The environment is moved into place whole, because two commands may both be the first.
 */
const OWN_PYTHON = `
own=$home/.python
if [ ! -d "$own" ]; then
  python=$(real python3) && new=$(mktemp -d "$home/.python-XXXXXX") || exit
  PATH=$outer "$python" -I - "$new/.python" <<'END' || exec "$(real "$name")" "$@"
import glob, site, sys, venv
venv.create(sys.argv[1], system_site_packages=True, symlinks=True)
if sys.prefix != sys.base_prefix:
    with open(glob.glob(sys.argv[1] + "/lib/*/site-packages")[0] + "/host.pth", "w") as file:
        file.write("import site; site.addsitedir(%r)" % site.getsitepackages()[0])
END
  mv "$new/.python" "$home/" 2>/dev/null
  rm -rf "$new"
fi`;

const PYTHON = `${OWN_PYTHON}
case $name in pip*) set -- -m pip "$@" ;; esac
exec "$own/bin/python3" "$@"`;

/** Asked for the system's Python, uv passes over any environment that it is not given by name. */
const UV = `
if [ "$1" = pip ] && [[ " $* " = *" --system "* || -n $UV_SYSTEM_PYTHON ]] && "$shims/python3" -c ''; then
  export UV_PYTHON=$home/.python/bin/python3
fi
program=$(real uv) && exec "$program" "$@"`;

/** Each time that pip builds the project, it downloads the build's own requirements. */
const BUILD_REQUIREMENTS = `
[ -f pyproject.toml ] || [ -f setup.py ] || exit 0
wheels=$HOME/.cache/build-requirements
mkdir -p "$wheels"
python3 -I - > "$wheels/list.txt" <<'END'
import os, sys
if sys.version_info >= (3, 11):
    import tomllib
else:
    from pip._vendor import tomli as tomllib
project = tomllib.load(open("pyproject.toml", "rb")) if os.path.exists("pyproject.toml") else {}
wanted = project.get("build-system", {}).get("requires", ["setuptools", "wheel"])
print("\\n".join(wanted + ["editables" for name in wanted if name.startswith("hatchling")]))
END
pip download --dest "$wheels" -r "$wheels/list.txt"
echo "PIP_FIND_LINKS=$wheels $PIP_FIND_LINKS" >> "$GITHUB_ENV"`;

export const environment: EnvironmentRules = {
  pathVariables: /^(?:REQUESTS_CA_BUNDLE|PIP_(?:CERT|FIND_LINKS)|PYENV_ROOT)$/,
  settings:
    /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST|DEFAULT_TIMEOUT)|UV_(?:DEFAULT_INDEX|INDEX|(?:EXTRA_)?INDEX_URL|PYTHON(?:_PREFERENCE|_DOWNLOADS|_INSTALL_MIRROR)?|SYSTEM_PYTHON|NATIVE_TLS|SYSTEM_CERTS|HTTP_TIMEOUT|FROZEN|LOCKED)|POETRY_VIRTUALENVS_(?:CREATE|IN_PROJECT)|PYENV_VERSION)$/i,
  homeToolchains: { PYENV_ROOT: '.pyenv' },
  versionManagers: ['.pyenv', '.rye', '.pixi', '.venv'],
  programFolders: ['.venv/bin', '.python/bin'],
  agentVariables: {
    // Bytecode is keyed by size and second, so a quick edit can leave the old code running.
    PYTHONDONTWRITEBYTECODE: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  },
  // The home is another mount than the checkout, so uv would start each failure's output with a warning about links.
  homeFiles: () => ({ '.config/uv/uv.toml': 'link-mode = "copy"' }),
  shims: [
    { when: 'python3', programs: ['python', 'python3', 'pip', 'pip3'], script: PYTHON },
    { when: 'uv', programs: ['uv'], script: UV },
  ],
  toolchains,
  caches: ['.cache/pip', '.cache/uv', '.cache/pypoetry/artifacts'],
  // A proxy that pip's own settings name would outrank the variables.
  proxied: () => ({
    files: Object.fromEntries(
      PIP_FILES.map((path) => [path, (text: string) => text.replace(/^\s*proxy\s*[=:].*/gm, '')]),
    ),
  }),
  mirrors: PIP_FILES.map((path) => ({ path, filter: pip })),
  registries: {
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    namedIn: {
      'requirements.txt': /^\s*(?:-i|--(?:extra-)?index-url)\b.*/gm,
      'pyproject.toml': /^\s*(?:extra-)?index-url\s*=.*|^\[\[tool\.(?:uv\.index|(?:poetry|pdm)\.source)\]\][^[]*/gm,
      'uv.toml': /^\s*(?:(?:extra-)?index-)?url\s*=.*/gm,
      Pipfile: /^\[\[source\]\][^[]*/gm,
    },
    systemFiles: [{ path: '/etc/pip.conf', filter: pip }],
    launchers: /\b(?:uvx|pipx|uv (?:tool )?run)\b/,
    preferCache: { PIP_NO_INPUT: '1' },
    // pip would wait and ask again for each package that it looks up.
    offline: { PIP_RETRIES: '0' },
    prefetch: { installs: /\bpip3? install\b/, script: BUILD_REQUIREMENTS },
    // Without a login, pip asks for one or finds no version at all.
    wantsLogin: /User for \S+:|401 Error|\(from versions: none\)/,
  },
};
