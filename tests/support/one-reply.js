/** One reply that makes the calls of all of these, in order. */
export const inOneReply = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
