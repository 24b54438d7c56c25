import type { ToolCall, ToolSpec } from './conversation.ts';

// A call that lacks its closing tag ends at the first blank line.
const WRAPPED =
  /^\s*(?:<tool_call>\s*([\s\S]*?)(?:<\/tool_call>|\n\n|$)|```(?:json)?\n([\s\S]*?)```\s*$|([[{][\s\S]*?)(?:\n\n|$))/;
const CLOSING = /^<tool_call>([\s\S]*)<\/tool_call>\s*$/;

/**
 * Small models, and servers with no parser for them, put a tool call in the reply's text. Such a call counts only at the very
 * start of a reply, or in tags as its last lines, so that a call quoted in an explanation is never run.
 */
export function callsWrittenAsText(text: string, tools: readonly ToolSpec[]): Omit<ToolCall, 'id'>[] {
  const ending = text.slice(text.lastIndexOf('\n<tool_call>') + 1);
  const [, tagged, fenced, bare] = WRAPPED.exec(text) ?? CLOSING.exec(ending) ?? [];
  const json = tagged ?? fenced ?? bare;
  // In tags, a wrong name is still a call, and its result tells the model the right ones.
  const isCall = ({ name }: { name: unknown }): boolean =>
    tagged ? typeof name === 'string' : tools.some((tool) => tool.name === name);
  if (json === undefined) return [];
  try {
    const written = [JSON.parse(json)].flat() as { name: string; arguments?: unknown; parameters?: unknown }[];
    if (!written.every(isCall)) return [];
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
  const lines = tools.map((tool) => `${formOf(tool)} ${tool.description}`);
  return `Every reply must be one tool call. If you have no other way to make one, write only one of these:\n${lines.join('\n')}`;
}

/** A template that knows no tools shows a result as a person's message, which a small model then answers in prose. */
export function resultAsText(name: string, result: string): string {
  return `Result of ${name}:\n${result}\n\nYour whole reply is the next tool call, starting with <tool_call>.`;
}

/** If the text spells out a call in no form that may be run, shows the right form. Words alone get the same call again. */
export function correctionOfCall(text: string, tools: readonly ToolSpec[]): string | undefined {
  const [tool] = [...text.matchAll(/\{\s*["']name["']:\s*["'](\w+)/g)].flatMap(([, wanted]) =>
    tools.filter(({ name }) => name === wanted),
  );
  return tool && `Nothing ran, as that is not a valid call. Reply with only this, filled in as JSON:\n${formOf(tool)}`;
}

function formOf({ name, parameters }: ToolSpec): string {
  const { properties, required = [] } = parameters as {
    properties: Record<string, { enum?: string[] }>;
    required?: string[];
  };
  const needed = required.map((key) => `"${key}": "${properties[key]?.enum?.join('|') ?? '...'}"`);
  return `<tool_call>{"name": "${name}", "arguments": {${needed.join(', ')}}}</tool_call>`;
}
