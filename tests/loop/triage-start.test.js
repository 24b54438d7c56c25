import { join } from 'node:path';
import { Remote } from '../../src/git/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { Triage } from '../../src/loop/triage.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { GitServer } from '../support/github/git-server.js';
import { aGoal } from '../support/goals.js';
import { scratchFolder } from '../support/scratch.js';

const MAIN = 'refs/heads/main';

/** Starts the triage of a new goal. There is no key, so no model is called. */
function startTriage(remote, fields) {
  const opened = [];
  const { signal } = new AbortController();
  const triage = new Triage({
    state: { goal: { ...aGoal(), base: 'main', unread: [{ opens: true }], ...fields } },
    settings: resolveSettings({ checks: 'true', setup: 'none' }),
    login: {},
    clock: systemClock,
    lease: { lost: signal },
    cancelled: signal,
    account: { watched: () => ({}) },
    remote,
    workspace: async () => opened.push('usual'),
    forkWorkspace: async () => opened.push('fork'),
  });
  triage.resultFor('said-1', {});
  return { triage, opened };
}

test.each([
  [{}, 'usual'],
  [{ fork: { pull: 2 } }, 'fork'],
])('triage gets only the sandbox ready that a goal with %j will use', async (fields, kind) => {
  const { triage, opened } = startTriage({ fetchEarly: () => {} }, fields);
  await triage[Symbol.asyncDispose]();
  expect(opened).toEqual([kind]);
});

test('the base that was fetched during triage will do once, and not for a later goal of the run', async () => {
  const server = new GitServer('example/shop', 'main', Date.now);
  const repository = await Repository.create(join(scratchFolder(), 'repository'), process.env.PATH);
  const remote = new Remote(repository, server.folder, {}, systemClock);
  const moveDuringTriage = async (text) => {
    const { triage } = startTriage(remote);
    // Fetches of one branch take turns, so the early one has ended after this.
    await remote.fetch(MAIN);
    await remote.cloneRefs();
    return { triage, tip: server.push('main', { 'a.txt': text }) };
  };
  const first = server.push('main', { 'a.txt': 'first' });
  const second = await moveDuringTriage('second');
  expect([await remote.takeEarly(MAIN), await remote.takeEarly(MAIN)]).toEqual([first, second.tip]);

  const third = await moveDuringTriage('third');
  await third.triage[Symbol.asyncDispose]();
  expect(await remote.takeEarly(MAIN)).toBe(third.tip);
});
