import { applyEvent } from '../../src/goal/state/events.ts';
import { firstGoal } from '../../src/goal/state/orders.ts';
import { AS_WORK, isUnopened } from '../../src/goal/state/reading.ts';
import { GitHub } from '../../src/host/github/api/github.ts';
import { Writers } from '../../src/host/github/api/writers.ts';
import { admitCommands } from '../../src/host/github/inbound/admit.ts';
import { Inbox } from '../../src/host/github/inbound/inbox.ts';
import { remarkEntry } from '../../src/host/github/inbound/remarks/remark-entry.ts';
import { readTrigger } from '../../src/host/github/inbound/trigger.ts';
import { Poster } from '../../src/host/github/outbound/poster.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { fastClock } from './clock.js';
import { message as aMessage } from './goals.js';
import { githubVariables } from './runner.js';

/** The bot of a job in `world`. `file` is the text of `goal.yml`. */
export function botIn({ hub, clock: time }, file) {
  const { GITHUB_API_URL: apiUrl, GITHUB_GRAPHQL_URL: graphqlUrl } = githubVariables(hub);
  const clock = fastClock(time);
  const settings = resolveSettings({}, file);
  const github = new GitHub({ owner: hub.owner, repo: 'shop', apiUrl, graphqlUrl, token: hub.token, clock }, () => {});
  const writers = new Writers(github, settings['allowed-bots']);
  const url = `${hub.server.url}/${hub.name}`;
  return {
    github,
    writers,
    clock,
    settings,
    poster: new Poster(github, writers, clock),
    secrets: new Secrets([]),
    site: { url, runUrl: `${url}/actions/runs/1`, command: settings.command },
    defaultBranch: hub.git.defaultBranch,
    emit: () => {},
  };
}

/**
 * The goal once the inbox has read a comment or a review, and all else that waits. Nothing is saved and no work is done.
 * Only images need a `repository`. Prose gets the `reading`, which is work unless it says otherwise.
 */
export async function hear(world, { name, payload }, { goal: before, file, repository, reading: given } = {}) {
  const bot = botIn(world, file);
  const [command] = await admitCommands(bot, readTrigger(name, payload, { goal: '', objective: '', name: '' }));
  const id = before?.id ?? `${command.issue.number}`;
  const own = command && remarkEntry(bot, id, command.remark, { asTriggered: command.issue });
  const inbox = new Inbox(bot, repository, own);
  let goal = before ?? firstGoal(await inbox.first());
  const reading = { ...AS_WORK, ...given };
  if (isUnopened(goal))
    goal = applyEvent(goal, { type: 'message_received', message: aMessage('read', { kind: 'read', reading }) });
  for (let next = await inbox.next(goal); next; next = await inbox.next(goal)) {
    const message = next.prose ? { ...(await next.read(reading)), reading } : next;
    goal = applyEvent(goal, { type: 'message_received', message });
  }
  return goal;
}
