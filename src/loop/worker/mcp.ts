import type { Mcp, McpOptions } from '../../agents/mcp/open.ts';
import type { Runtime } from '../run.ts';

/** The servers that the settings name. The client is loaded only if there are any. */
export async function startMcp(
  { settings, secrets, variables, readSettingsFile }: Runtime,
  { checkout, commandSeconds, signal, report }: Pick<McpOptions, 'checkout' | 'commandSeconds' | 'signal' | 'report'>,
): Promise<Mcp | undefined> {
  if (settings.mcp === undefined) return undefined;
  const { openMcp } = await import('../../agents/mcp/open.ts');
  const source = { setting: settings.mcp, readFile: readSettingsFile, variables };
  return openMcp({ ...source, checkout, secrets, commandSeconds, signal, report });
}
