import { collect } from '../../ecosystems/rules.ts';
import { fromGoModule, fromPypi, type Toolchain } from '../../ecosystems/toolchain.ts';

/** Tools that projects in any language use. Each comes from a package that its own makers publish. */
const COMMON: readonly Toolchain[] = [
  { name: 'cmake', action: 'lukka/get-cmake', ...fromPypi('cmake', ['cmake', 'ctest', 'cpack']) },
  { name: 'ninja', action: 'lukka/get-cmake', ...fromPypi('ninja') },
  { name: 'meson', action: 'actions/setup-python', ...fromPypi('meson') },
  { name: 'typos', action: 'taiki-e/install-action', ...fromPypi('typos') },
  { name: 'task', action: 'go-task/setup-task', ...fromGoModule('github.com/go-task/task/v3/cmd/task') },
  {
    name: 'just',
    action: 'extractions/setup-just',
    needs: 'rust',
    install: 'cargo install --quiet --locked --root "$TOOL" ${BOUNDS:+--version "$BOUNDS"} just',
  },
  {
    name: 'pwsh',
    action: 'actions/setup-dotnet',
    needs: 'dotnet',
    install: 'dotnet tool install --tool-path "$TOOL/bin" ${LOWEST:+--version "$LOWEST"} PowerShell',
  },
];

export const TOOLCHAINS: ReadonlyMap<string, Toolchain> = new Map(
  [...collect(({ environment }) => environment?.toolchains), ...COMMON].map((tool) => [tool.name, tool]),
);
