import { quote } from '../../lib/text/shell.ts';
import type { ToolSearch, ToolShell } from './tool-shell.ts';
import { latestThatFits, versionsIn } from './versions.ts';

/** Folders by the version that they hold. The PATH's own copy has an empty name. */
type Copies = Map<string, string>;

/** The tool's versions, on the PATH or in `folder`. `undefined` means that it is not there. */
export async function probe(shell: ToolShell, request: ToolSearch, folder?: string): Promise<string[] | undefined> {
  const { name, probe = `${quote(name)} --version | sed -n 1p`, homeVariable } = request.tool;
  const within = ['PATH=$TOOL/bin:$PATH', ...(homeVariable ? [`export ${homeVariable}=$TOOL`] : [])];
  const script = ['exec 2>/dev/null', ...(folder ? within : []), probe].join('\n');
  const { exitCode, output } = await shell.run(script, request, { TOOL: folder ?? '' });
  return exitCode === 0 ? versionsIn(request.tool, output) : undefined;
}

export async function fits(shell: ToolShell, request: ToolSearch): Promise<boolean> {
  const { tool, wanted } = request;
  if (wanted.channel && !tool.knowsChannels) return false;
  const versions = await probe(shell, request);
  return versions !== undefined && (!wanted.range || latestThatFits(versions, wanted) !== undefined);
}

export async function copiesIn(shell: ToolShell, request: ToolSearch, patterns: readonly string[]): Promise<Copies> {
  const copies: Copies = new Map();
  if (patterns.length === 0) return copies;
  const list = `for folder in ${patterns.join(' ')}; do [ ! -d "$folder/bin" ] || echo "$folder"; done`;
  for (const folder of new Set((await shell.run(list, request)).output.split('\n').filter(Boolean))) {
    const [version] = (await probe(shell, request, folder)) ?? [];
    if (version && !copies.has(version)) copies.set(version, folder);
  }
  return copies;
}

export async function choose(shell: ToolShell, request: ToolSearch, patterns: readonly string[]): Promise<boolean> {
  if (request.wanted.channel) return false;
  const copies = await copiesIn(shell, request, patterns);
  const chosen = copies.get(latestThatFits([...copies.keys()], request.wanted) ?? '');
  if (chosen) shell.use(request.tool, chosen);
  return chosen !== undefined;
}
