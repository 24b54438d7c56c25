function fieldsOf(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

/** A call on one line: its command, its path or its status. */
export function gistOf(json: string): string {
  const fields = fieldsOf(json);
  const { command, path, pattern, tool, status, decision } = fields ?? {};
  const text = fields
    ? ([command, path, pattern, tool, status, decision].find((value) => typeof value === 'string') ?? '')
    : json;
  return text.slice(0, 2000).replace(/\s+/g, ' ');
}

/** Each argument by its name, with real line breaks. */
export function readableArguments(json: string): string {
  const fields = fieldsOf(json);
  if (!fields) return json;
  const lines = Object.entries(fields).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return `${name}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
  return lines.join('\n');
}
