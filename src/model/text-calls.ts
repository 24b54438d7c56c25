import type { ToolCall, ToolSpec } from './conversation.ts';

const WRAPPED = /^\s*(?:<tool_call>([\s\S]*?)(?:<\/tool_call>|$)|```(?:json)?\n([\s\S]*?)```\s*$|([[{][\s\S]*)$)/;

/**
 * Small models, and servers with no parser for them, put a tool call in the reply's text. It counts only at the very
 * start of a reply, so that a call quoted in an explanation is never run.
 */
export function callsWrittenAsText(text: string, tools: readonly ToolSpec[]): Omit<ToolCall, 'id'>[] {
  const json = WRAPPED.exec(text)?.slice(1).find(Boolean);
  if (json === undefined) return [];
  try {
    const written = [JSON.parse(json)].flat() as { name: string; arguments?: unknown; parameters?: unknown }[];
    if (!written.every((call) => tools.some(({ name }) => name === call.name))) return [];
    return written.map(({ name, arguments: given, parameters }) => ({
      name,
      arguments: typeof given === 'string' ? given : JSON.stringify(given ?? parameters ?? {}),
    }));
  } catch {
    return [];
  }
}

/** Tells a model that may never have been shown its tools how to call them in text. */
export function toolsAsText(tools: readonly ToolSpec[]): string {
  const lines = tools.map(({ name, description, parameters }) => {
    const properties = parameters.properties as Record<string, { enum?: string[] }>;
    const needed = (parameters.required as string[]).map(
      (key) => `"${key}": "${properties[key]?.enum?.join('|') ?? '...'}"`,
    );
    return `<tool_call>{"name": "${name}", "arguments": {${needed.join(', ')}}}</tool_call> ${description}`;
  });
  return `Every reply must be one tool call. If you have no other way to make one, write only one of these:\n${lines.join('\n')}`;
}
