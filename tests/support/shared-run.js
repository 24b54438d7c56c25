/**
 * For tests that look at different sides of one story. `play` runs once, for the first test that asks, and resolves to
 * an object with the `world` or the `loop`. The tests only read it.
 */
export function sharedRun(play) {
  let played;
  afterAll(async () => {
    const { world, loop } = (await played) ?? {};
    await (world ?? loop)?.close();
  });
  return () => (played ??= play());
}
