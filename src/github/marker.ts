const OPENING = '<!-- goalkeeper:';

/** Everything that Goalkeeper posts starts with a marker. No other position counts, so quoted text cannot forge one. */
export function marked(key: string, body: string): string {
  return `${OPENING}${key} -->\n${body}`;
}

export function markerOf(body: string | null | undefined): string | undefined {
  return body?.startsWith(OPENING) ? /^\S+/.exec(body.slice(OPENING.length))?.[0] : undefined;
}
