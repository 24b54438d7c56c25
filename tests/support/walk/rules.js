// What must hold after every job of a walk, and at its end.
import { reservedIn } from '../../../src/goal/budget/limits.ts';
import { isUnfinished } from '../../../src/goal/state/goal.ts';

const STATE = 'refs/goals/1';
const workIn = (text) => text.match(/\bwork\/\d+\.txt/g) ?? [];

/** The last state of each goal that the thread has had, with the work that any of its saves held. */
function storedGoals(walk) {
  const { git } = walk.world;
  const commits = git.tip(STATE) ? git.git('rev-list', '--reverse', STATE, '--not', ...walk.read.slice(-1)) : '';
  for (const commit of commits.split('\n').filter(Boolean)) {
    const goal = JSON.parse(git.read(commit, 'goal.json'));
    const patch = git.git('ls-tree', commit, 'work.patch') && git.read(commit, 'work.patch');
    const saved = [...(walk.goals.get(goal.origin)?.saved ?? []), ...workIn(patch)];
    walk.goals.set(goal.origin, { ...goal, patch, saved: new Set(saved) });
    walk.read.push(commit);
  }
  return [...walk.goals.values()];
}

/** What a step has saved stays in its state or on its branch, until the goal's own branch has it. */
function expectStepsKept(walk, goals) {
  const { git } = walk.world;
  const filesOf = (branch) => (git.tip(branch) ? git.files(branch) : []);
  const patchAt = (commit) => (git.git('ls-tree', commit, 'work.patch') ? workIn(git.read(commit, 'work.patch')) : []);
  const held = goals.flatMap(({ branch, patch }) => [...filesOf(branch), ...workIn(patch)]);
  for (const ref of git.git('for-each-ref', '--format=%(refname)', `${STATE}--*`).split('\n').filter(Boolean)) {
    const pushed = workIn(filesOf(JSON.parse(git.read(ref, 'goal.json')).branch).join(' '));
    const saved = workIn(git.git('log', '-p', ref, '--', 'work.patch'));
    walk.steps.set(ref, [...(walk.steps.get(ref) ?? []), ...saved, ...pushed]);
    held.push(...pushed, ...patchAt(ref));
  }
  expect(held).toEqual(expect.arrayContaining([...walk.steps.values()].flat()));
}

export function expectRules(walk) {
  const { hub, git, model } = walk.world;
  const goals = storedGoals(walk);

  for (const { branch, commit, path } of walk.pushes) {
    expect(git.git('merge-base', commit, branch)).toBe(commit);
    expect(git.files(branch)).toContain(path);
  }
  for (const [branch, pushes] of Map.groupBy(walk.pushes, (push) => push.branch)) {
    const logo = pushes.findLast((push) => push.logo)?.logo;
    if (logo) expect(git.read(branch, 'logo.png')).toBe(logo);
  }
  for (const { branch, patch, saved } of goals) {
    if (!git.tip(branch)) continue;
    const everPushed = workIn(git.git('log', '--name-only', '--format=', branch));
    expect([...git.files(branch), ...workIn(patch)]).toEqual(expect.arrayContaining([...saved, ...everPushed]));
    expect(git.git('log', '-p', branch)).not.toMatch(/^\+(?:<{7}|madeup_live)|\.unmerged/m);
  }

  if (walk.isParallel) expectStepsKept(walk, goals);

  for (const { sha } of hub.statuses.filter(({ state }) => state === 'success')) {
    expect(git.files(sha)).not.toContain('BROKEN');
    expect(git.read(sha, 'src/cart.js')).toMatch(/item\.quantity[^]*\/ 100/);
  }

  const markers = [...hub.comments, ...hub.lineComments]
    .filter(({ user }) => user === hub.identity)
    .map(({ body }) => body.split(' ', 2)[1]);
  expect(markers).toEqual([...new Set(markers)]);

  const metered = (name) =>
    goals.reduce(
      (sum, goal) => sum + Math.max(goal.spent[name], goal.lease?.ceiling[name] ?? 0) + reservedIn(goal)[name],
      0,
    );
  expect(metered('tokens')).toBeGreaterThanOrEqual(model.billed.tokens);
  expect(metered('cost')).toBeGreaterThanOrEqual(model.billed.cost - 1e-9);
  expect(goals.at(-1)?.stop).not.toEqual(expect.objectContaining({ reason: 'internal_error' }));
}

/** A job that was killed has no exit code. */
export function expectNoFailure(exitCode) {
  expect(exitCode ?? 0).toBe(0);
}

export function expectFinished(walk) {
  const { hub, git } = walk.world;
  const goal = walk.world.goal();
  expect([isUnfinished(goal), goal.outbox, goal.lease]).toEqual([false, [], undefined]);
  // With the issue deleted and the pull request closed, there is nowhere to set another goal.
  if (goal.status === 'cleared') return expect(hub.issues.get(1).isDeleted).toBe(true);

  const pull = hub.pull(goal.display.pullRequest.number);
  expect(hub.statuses).toContainEqual(expect.objectContaining({ sha: goal.proof.commit, state: 'success' }));
  if (pull.state !== 'open')
    return expect(pull.wasProven || (pull.merged && pull.lastHead === goal.proof.commit)).toBe(true);
  expect([pull.draft, git.git('merge-base', goal.proof.commit, pull.branch)]).toEqual([false, goal.proof.commit]);
  const merged = walk.mergedTree(pull);
  expect(merged).toBeDefined();
  if (walk.isRewritten) expect(git.files(merged)).not.toContain('dropped.txt');
}
