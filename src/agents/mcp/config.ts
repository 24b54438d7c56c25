import { type ParseError, parse } from 'jsonc-parser';
import { InputError } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import { faultOfServer, isMapping, MOST_SERVERS, type ServerEntry, serverSchema } from '../../settings/mcp.ts';

interface McpConfig {
  servers: [name: string, entry: ServerEntry][];
  /** A sentence for each thing that cannot be used. */
  faults: string[];
}

/** Editors share the file, so a fault in it costs the servers concerned and never stops a goal. */
export async function readConfig(
  setting: string | Record<string, ServerEntry>,
  readFile: (path: string) => Promise<string | undefined>,
): Promise<McpConfig> {
  const config: McpConfig = { servers: [], faults: [] };
  try {
    const entries = typeof setting === 'string' ? entriesIn(setting, await readFile(setting)) : setting;
    for (const [name, entry] of Object.entries(entries)) {
      if (isMapping(entry) && entry.disabled === true) continue;
      const fault = faultOfServer(entry);
      if (fault) config.faults.push(`The MCP server \`${clip(name, 60)}\` ${fault}.`);
      else config.servers.push([name, serverSchema.parse(entry)]);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    config.faults.push(`No MCP server was started. ${error.message}`);
  }
  return config;
}

function entriesIn(path: string, text: string | undefined): Record<string, unknown> {
  if (text === undefined)
    throw new InputError(`\`${path}\` does not exist. On GitHub, it is read from the default branch.`);
  const errors: ParseError[] = [];
  const file: unknown = parse(text, errors, { allowTrailingComma: true });
  const line = errors[0] && text.slice(0, errors[0].offset).split('\n').length;
  if (line) throw new InputError(`\`${path}\` is not valid JSON, at line ${line}.`);
  // VS Code's own file calls them `servers`.
  const entries = isMapping(file) && (file.mcpServers ?? file.servers);
  if (!isMapping(entries)) throw new InputError(`\`${path}\` has no \`mcpServers\`.`);
  if (Object.keys(entries).length > MOST_SERVERS)
    throw new InputError(`\`${path}\` names more than ${MOST_SERVERS} servers.`);
  return entries;
}
