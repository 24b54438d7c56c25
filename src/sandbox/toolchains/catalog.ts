import { collect } from '../../ecosystems/rules.ts';
import { aptStep, type Toolchain, uses } from '../../ecosystems/toolchain.ts';
import { quote } from '../../lib/text/shell.ts';
import { PACKAGE_NAME } from './conda.ts';

/** Tools that projects in any language use. One whose program and package have its name needs no entry. */
const COMMON: readonly Toolchain[] = [
  { name: 'cmake', step: uses('lukka/get-cmake@latest', 'cmakeVersion'), conda: ['cmake'] },
  { name: 'ninja', step: uses('lukka/get-cmake@latest', 'ninjaVersion'), conda: ['ninja'] },
  { name: 'typos', step: uses('taiki-e/install-action@typos'), conda: ['typos'] },
  { name: 'task', step: uses('go-task/setup-task@v1', 'version'), conda: ['go-task'] },
  { name: 'just', step: uses('extractions/setup-just@v3', 'just-version'), conda: ['just'] },
  { name: 'pwsh', step: () => 'run: dotnet tool install --global PowerShell', conda: ['powershell'] },
  {
    name: 'postgresql',
    step: () => aptStep('postgresql'),
    probe: 'postgres --version',
    installations: ['/usr/lib/postgresql/*'],
    // Older builds look for time zones in their own folder, and do not bring them.
    conda: ['postgresql', 'libpq', 'tzdata'],
  },
  // An extension has to be installed with its server, so the version is PostgreSQL's.
  ...Object.entries({ pgvector: 'vector', postgis: 'postgis' }).map(([name, extension]) => ({
    name: `postgresql-${name}`,
    step: () => aptStep(`'^postgresql-[0-9]+-${name}(-3)?$'`),
    probe: `test -e "$("$(dirname "$(realpath "$(command -v postgres)")")/pg_config" --sharedir)/extension/${extension}.control"
postgres --version`,
    installations: ['/usr/lib/postgresql/*'],
    conda: ['postgresql', 'libpq', 'tzdata', name],
    anyMinor: true as const,
  })),
  {
    name: 'mysql-server',
    step: () => aptStep('mysql-server'),
    probe: 'command -v mysql >/dev/null\nmysqld --version',
    conda: ['mysql-server', 'mysql-client'],
  },
];

export const TOOLCHAINS: ReadonlyMap<string, Toolchain> = new Map(
  [...collect(({ environment }) => environment?.toolchains), ...COMMON].map((tool) => [tool.name, tool]),
);

/** Any other name is a program on the PATH, or else a package of conda-forge. */
export function toolchainOf(name: string): Toolchain {
  const program = quote(name.replaceAll('\0', ''));
  const probe = `command -v -- ${program} >/dev/null\n${program} --version | sed -n 1p || true`;
  const installable = PACKAGE_NAME.test(name) && { conda: [name], step: () => aptStep(name) };
  return TOOLCHAINS.get(name) ?? { name, probe, ...installable };
}
