import { systemClock } from '../../lib/clock.ts';
import { runnerJob } from './job.ts';
import { runJob } from './respond.ts';

export async function runAction(clock = systemClock): Promise<never> {
  // undici calls its proxy support experimental, which is nothing that a user can act on.
  process.removeAllListeners('warning');
  await runJob(runnerJob(clock));
  // A retry timer or an idle connection must not keep the job running.
  await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit();
}
