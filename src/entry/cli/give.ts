import { randomUUID } from 'node:crypto';
import type { Goal } from '../../goal/state/goal.ts';
import { type InboxMessage, type Order } from '../../goal/state/message.ts';
import { firstGoal } from '../../goal/state/orders.ts';
import { hasLapsed } from '../../goal/store/lease.ts';
import { hasProcessEnded, LocalHost } from '../../host/local/local-host.ts';
import { systemClock } from '../../lib/clock.ts';
import { InputError, messageOf } from '../../lib/errors/errors.ts';
import { drive } from '../../loop/drive.ts';
import { stepHost } from '../../loop/modes/steps/parallel/step-host.ts';
import { openTelemetry } from '../../report/telemetry/telemetry.ts';
import { Transcript } from '../../report/transcript/transcript.ts';
import type { Settings } from '../../settings/settings.ts';
import type { IssueGoal } from './issue.ts';
import { openPrinter, type Printer } from './printer.ts';
import type { Project } from './project.ts';
import { savePictures, transcriptsFolder } from './records.ts';

export function refuseRunning(goal: Goal): void {
  if (goal.lease && !hasLapsed(goal.lease, systemClock) && !hasProcessEnded(goal.lease))
    throw new InputError(`Goal ${goal.id} is running (${goal.lease.run}). Ctrl+C there pauses it.`);
}

/** Applies an order to a goal, and works on it for as long as it is active. A step takes no order. */
export async function giveOrder(
  project: Project,
  settings: Settings,
  id: string,
  order: Order | undefined,
  {
    warnings = [],
    images,
    readReference,
    ...own
  }: Partial<Omit<IssueGoal, 'contract' | 'background'> & { printer: Printer }> = {},
): Promise<Goal | undefined> {
  const [coAuthor, telemetry] = await Promise.all([project.repository.person(), openTelemetry(process.env)]);
  const author = { login: coAuthor?.replace(/ <.*/, '') ?? process.env.USER ?? 'the user', id: 0 };
  const message: InboxMessage | undefined = order && { key: randomUUID(), at: new Date().toISOString(), author, order };
  return project.withRuntime(settings, async (runtime) => {
    const { secrets } = runtime;
    if (message) message.images = await images?.(runtime.repository);
    const printer = own.printer ?? (await openPrinter(project.flags, secrets));
    const warn = (text: string): void => printer.show({ type: 'warning', text });
    const transcript = settings.transcript
      ? new Transcript({ folder: transcriptsFolder(project), secrets, warn })
      : undefined;
    const emit: LocalHost['emit'] = (event) => {
      transcript?.record(event);
      telemetry?.record(event);
      printer.show(event);
    };
    for (const text of warnings) warn(text);
    const host = Object.assign(new LocalHost({ message, coAuthor, emit }), { readReference });
    try {
      const { goal } = await drive(
        { ...runtime, host: message ? host : stepHost({ ...runtime, host }) },
        {
          id,
          create: async () => firstGoal(message),
          awaits: ({ inbox }) => message !== undefined && !inbox.handled.includes(message.key),
        },
      );
      if (goal) printer.conclude(goal, await transcript?.close(), await savePictures(project, runtime, goal));
      return goal;
    } catch (error) {
      const path = await transcript?.close(messageOf(error));
      if (path) warn(`The run failed. Its transcript is ${path}`);
      throw error;
    } finally {
      printer.close();
      await telemetry?.flush();
    }
  });
}
