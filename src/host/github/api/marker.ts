const OPENING = '<!-- goalkeeper:';

/** Everything that Goalkeeper posts starts with a marker. No other position counts, so quoted text cannot forge one. */
export function marked(key: string, body: string): string {
  return `${OPENING}${key} -->\n${body}`;
}

export function markerOf(body: string | null | undefined): string | undefined {
  return body?.startsWith(OPENING) ? /^\S+/.exec(body.slice(OPENING.length))?.[0] : undefined;
}

/** Where Goalkeeper's part of a description starts, and the goal that it names. People may write above it. */
export function markedPart(
  body: string,
  kind: 'issue' | 'pull',
): { id: string; start: number; end: number } | undefined {
  const match = new RegExp(`${OPENING}${kind}:([\\w-]+) -->`).exec(body);
  return match?.[1] ? { id: match[1], start: match.index, end: match.index + match[0].length } : undefined;
}
