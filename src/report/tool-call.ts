import { type Fields, parseJson } from '../model/lenient.ts';

function fieldsOf(json: string): Fields | undefined {
  const value = parseJson(json);
  return typeof value === 'object' && value !== null ? (value as Fields) : undefined;
}

/** A call on one line: its command, its path or its status. */
export function gistOf(json: string): string {
  const fields = fieldsOf(json);
  const { command, path, pattern, tool, status, decision, intent } = fields ?? {};
  const text = fields
    ? ([command, path, pattern, tool, status, decision, intent].find((value) => typeof value === 'string') ?? '')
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
