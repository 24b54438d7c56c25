/**
 * For tests that look at different sides of one story. `play` runs once, for the first test that asks, and resolves to
 * an object with the `world`. The tests only read it.
 */
export function sharedRun(play) {
  let played;
  afterAll(async () => (await played)?.world.close());
  return () => (played ??= play());
}
