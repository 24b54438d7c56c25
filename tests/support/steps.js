import { accept, bash, call, complete, roles } from './model/script.js';

export const plan = (steps) =>
  call('plan', { steps: Object.entries(steps).map(([id, after]) => ({ id, objective: `Do part ${id}.`, after })) });

/** The id of the step that a request is about. The goal's own worker has none. */
export const stepOf = ({ text }) => /^# Goal\n(?:Do part )?([\w-]+)[^]*?That is one step/m.exec(text)?.[1];

/** A worker with no memory, which runs one command in each turn and then claims complete. */
export function stepWorker(commandFor = (id) => `mkdir -p parts; echo ${id} > parts/${id}`) {
  return (request) => {
    const id = stepOf(request);
    if (!id) return call('update_goal', { status: 'complete', summary: 'All parts are there.', title: 'Do all parts' });
    if (/^ran$/m.test(request.last)) return complete(`Did part ${id}.`);
    const command = commandFor(id, request);
    return typeof command === 'string' ? bash(`${command}\necho ran`) : command;
  };
}

export const stepScript = (steps, commandFor) => roles(stepWorker(commandFor), [accept()], { planner: [plan(steps)] });

/** Starts a job for each dispatch, as GitHub does. `idle` resolves once every job has ended. */
export function serveDispatches(world, options) {
  const start = () => {
    for (const event of world.hub.dispatches.splice(0)) world.start(event, options);
  };
  const timer = setInterval(start, 20);
  return {
    async idle() {
      for (let seen = 0; start(), seen < world.jobs.length; seen++) await world.jobs[seen].done;
      return Promise.all(world.jobs.map(({ done }) => done));
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
