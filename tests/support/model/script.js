// Building blocks for the scripted model's replies.

export const call = (name, given) => ({ calls: [[name, given]] });

export const bash = (command, timeout) => call('bash', { command, timeout });
export const read = (path) => call('read', { path });
export const write = (path, content) => call('write', { path, content });
export const edit = (path, old, replacement) => call('edit', { path, old, new: replacement });
export const carryOn = (summary = 'More to do.') => call('update_goal', { status: 'continue', summary });
export const blocked = (summary) => call('update_goal', { status: 'blocked', summary });
export const complete = (summary = 'Done.', changed_tests) =>
  call('update_goal', { status: 'complete', summary, changed_tests });
export const accept = (reason = 'Every requirement is met.', criteria) =>
  call('verdict', { decision: 'accept', reason, criteria });
export const reject = (reason) => call('verdict', { decision: 'reject', reason });

/** Gives each reply once, and the last one for ever. A function is asked for its reply. */
export function inOrder(replies) {
  let next = 0;
  return (request) => {
    const reply = replies[Math.min(next++, replies.length - 1)];
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

/** Each role is a list of replies or a function. Unless told otherwise, the verifier accepts everything and the repairer gives up. */
export function roles(worker, verifier = [accept()], others = {}) {
  const scripts = Object.fromEntries(
    Object.entries({ worker, verifier, repairer: [call('repair', {})], ...others }).map(([role, script]) => [
      role,
      Array.isArray(script) ? inOrder(script) : script,
    ]),
  );
  return (request) => {
    if (request.last.startsWith('Your context is about to be cleared'))
      return { text: 'Done: some of it. Next: the rest.' };
    if (request.last.startsWith('The budget is spent')) return carryOn('The budget ran out part of the way through.');
    return scripts[request.role](request);
  };
}
