/**
 * How to find or install one tool that a recipe may name. The scripts are bash. They run in a sandbox that holds none
 * of the repository's code, and read what is asked for from these variables:
 *
 * - `VERSION`: a plain version or a channel, such as `3.12` or `nightly`. It is empty for a range, and for any version.
 * - `RANGE`: npm's spelling, such as `>=3.12.0 <3.13.0-0`, or else the channel, or `latest`.
 * - `BOUNDS`: pip's and Cargo's spelling, such as `>=3.12.0,<3.13.0`, or nothing.
 * - `LOWEST`: the first version in the range, or nothing.
 * - `COMPONENTS`: names with spaces between them.
 */
export interface Toolchain {
  name: string;
  /** The step that installs the tool in a workflow, as YAML on one line. `version` may be empty. */
  step?: (version: string) => string;
  /** Prints the version of the tool on the PATH, or several, one a line. The default is `<name> --version`. */
  probe?: string;
  /** The probe itself fails unless the channel and the components are there. */
  knowsChannels?: boolean;
  /** Turns the tool's own spellings of a version into npm's. */
  spell?: (version: string) => string;
  /** Shell patterns for folders on the host that hold other versions, each with a `bin`. */
  installations?: readonly string[];
  /** The variable that must name the chosen folder. */
  homeVariable?: string;
  /** The host's variable which says that the user has chosen the copy on the PATH. */
  chosenBy?: string;
  /** Packages of conda-forge. The first has the tool's version. */
  conda?: readonly string[];
  /** Any release of the major version will do, since the other packages are built for only some. */
  anyMinor?: true;
  /** Makes conda's environment `PREFIX` work without being activated. It may print lines `export NAME=value`. */
  adaptConda?: string;
  /** The distribution's packages, for a machine that has no copy at all. */
  packages?: readonly string[];
  /** Does for the packages that were unpacked in `ROOT` what their own scripts would. It may `offer NAME folders`. */
  adaptPackages?: string;
  /** Prints the versions that can be installed. `install` gets the latest that fits as `RELEASE`. */
  releases?: string;
  /** Fills the empty folder `TOOL`, with the programs in its `bin`. Only for what conda-forge cannot supply. */
  install?: string;
  /** The tool that runs or installs this one. */
  needs?: string;
}

/**
 * A script that stands before a program on the PATH, for one that would install into the host's folders and has no
 * setting against that. It gets `name`, the private `home`, the `outer` PATH without the shims, and `real <program>`.
 */
export interface Shim {
  /** The shim is installed only if this program exists. */
  when: string;
  programs: readonly string[];
  script: string;
}

/** A step that uses an action, whose `input` takes the version. */
export function uses(action: string, input?: string): Toolchain['step'] {
  return (version) => (input && version ? `{ uses: ${action}, with: { ${input}: '${version}' } }` : `uses: ${action}`);
}

export function aptStep(name: string): string {
  return `run: sudo apt-get update && sudo apt-get install -y ${name}`;
}

export function fromNpm(name: string): Pick<Toolchain, 'install' | 'needs' | 'step'> {
  // Some of these put their program in place with an install script.
  const install = `npm_config_allow_scripts="${name}" npm install --global --prefix "$TOOL" --no-fund "${name}@$RANGE"`;
  return { needs: 'node', install, step: (version) => `run: npm install --global ${name}@${version || 'latest'}` };
}

/** These tools have to run on the project's Python. Only the named programs go on the PATH. */
export function fromPypi(name: string, programs = [name]): Toolchain {
  const install = `
python3 -m venv "$TOOL/venv"
"$TOOL/venv/bin/python" -m pip install --quiet --disable-pip-version-check "${name}$BOUNDS"
mkdir "$TOOL/bin"
for program in ${programs.join(' ')}; do ln -s "$TOOL/venv/bin/$program" "$TOOL/bin/"; done`;
  return {
    name,
    needs: 'python',
    install,
    step: (version) => `run: pipx install '${name}${version && `==${version}.*`}'`,
  };
}
