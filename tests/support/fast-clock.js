// Loaded before the bundle, so that its backoffs, polls and leases pass quickly. The product has no switch for this.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const [speed, epoch] = process.env.FAST_CLOCK.split(' ').map(Number);
const real = { now: Date.now, setTimeout, setInterval, sleep: timers.setTimeout };
const UNDICI_TICK = 499;
const POLL = 5000;
/** execa's deadlines for child processes, which do not run faster. */
const isDeadline = (delay) => delay === 10_000 || delay >= 180_000;

Date.now = () => epoch + (real.now() - epoch) * speed;

const undiciTicks = new Set();
globalThis.setTimeout = (run, delay = 0, ...rest) => {
  if (delay === UNDICI_TICK) undiciTicks.add(run);
  // At full speed, a busy machine would pass for a silent server.
  const waitsForServer = [UNDICI_TICK, POLL].includes(delay) && !process.env.FAST_TIMEOUTS;
  return real.setTimeout(run, waitsForServer ? delay : delay / speed, ...rest);
};
// Half an hour of silence on every open connection, at once.
process.on('SIGUSR2', () => {
  for (const tick of undiciTicks) for (let passed = 0; passed < 30 * 60_000; passed += UNDICI_TICK) tick();
});

// Polls at full speed would crowd out the job's own work.
globalThis.setInterval = (run, delay, ...rest) =>
  real.setInterval(run, delay / (delay <= POLL ? Math.min(speed, 4) : speed), ...rest);

timers.setTimeout = (delay, value, options) =>
  real.sleep(isDeadline(delay) || options?.ref === false ? delay : delay / speed, value, options);
syncBuiltinESMExports();
