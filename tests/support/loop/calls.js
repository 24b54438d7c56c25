/** Serves `methods` to the process at the other end of `peer`, and returns the function that calls that one's. */
export function connect(peer, methods) {
  const waiting = new Map();
  let calls = 0;
  peer.on('message', async ({ id, method, argument, result, error }) => {
    if (!method) {
      const { resolve, reject } = waiting.get(id);
      waiting.delete(id);
      return error ? reject(error) : resolve(result);
    }
    try {
      peer.send({ id, result: await methods[method](argument) });
    } catch (failure) {
      peer.send({ id, error: failure });
    }
  });
  peer.on('disconnect', () => {
    for (const { reject } of waiting.values()) reject(new Error('The other process has ended.'));
  });
  return (method, argument) =>
    new Promise((resolve, reject) => {
      waiting.set(++calls, { resolve, reject });
      peer.send({ id: calls, method, argument });
    });
}
