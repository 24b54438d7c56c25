// Loaded before the bundle, so that its backoffs, polls and leases pass quickly. The product has no switch for this.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const [speed, epoch] = process.env.FAST_CLOCK.split(' ').map(Number);
const real = { now: Date.now, setTimeout, setInterval, sleep: timers.setTimeout };
/** execa's deadlines for child processes, which do not run faster. */
const isDeadline = (delay) => delay === 10_000 || delay >= 180_000;

Date.now = () => epoch + (real.now() - epoch) * speed;
// undici's tick of 499 ms, and the five seconds that a turn waits for the thread. At full speed, a busy machine would pass for a silent server.
const scaled = (delay = 0) => ([499, 5000].includes(delay) && !process.env.FAST_TIMEOUTS ? delay : delay / speed);
globalThis.setTimeout = (run, delay, ...rest) => real.setTimeout(run, scaled(delay), ...rest);
globalThis.setInterval = (run, delay, ...rest) => real.setInterval(run, delay / speed, ...rest);
timers.setTimeout = (delay, value, options) =>
  real.sleep(isDeadline(delay) || options?.ref === false ? delay : delay / speed, value, options);
syncBuiltinESMExports();
