/** A filter for a settings file that has one setting a line. */
export function keepLines(wanted: RegExp): (text: string) => string {
  return (text) =>
    text
      .split('\n')
      .filter((line) => wanted.test(line))
      .join('\n');
}
