const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*test\b)|[{};]/gu;

/** Where the test-only items at the top level of a Rust file start and end. */
function testItems(source: string): [number, number][] {
  const items: [number, number][] = [];
  let depth = 0;
  let start: number | undefined;
  for (const { index, 0: token } of source.matchAll(TOKEN)) {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth !== 0) continue;
    if (token.startsWith('#[')) start ??= index;
    const ends = token === ';' || (token === '}' && source[index + 1] !== ';');
    if (start !== undefined && ends) {
      items.push([start, index + 1]);
      start = undefined;
    }
  }
  return items;
}

/** Rust keeps unit tests beside the code. This is the worker's code with the baseline's tests. */
export function restoreRustTests(before: string, after: string): string {
  const tests = (source: string): string =>
    testItems(source)
      .map(([start, end]) => source.slice(start, end))
      .join('\n');
  if (tests(before) === tests(after)) return after;
  // An attribute or doc comment above a removed item still needs an item to belong to.
  const withoutTests = testItems(after).reduceRight(
    (text, [start, end]) => `${text.slice(0, start)}const _: () = ();${text.slice(end)}`,
    after,
  );
  return `${withoutTests}\n${tests(before)}\n`;
}
