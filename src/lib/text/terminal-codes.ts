// oxlint-disable-next-line no-control-regex
const CODES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\)|[()][0-B]|[78=>cM])/g;

/** Drops colours, cursor moves and links. Node's own function is quadratic: 200 KB of unfinished codes take it half a minute. */
export function withoutTerminalCodes(text: string): string {
  return text.replace(CODES, '');
}
