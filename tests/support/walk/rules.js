// What must hold after every job of a walk, and at its end.
import { execFileSync } from 'node:child_process';
import { reservedIn } from '../../../src/goal/budget/limits.ts';
import { isUnfinished } from '../../../src/goal/state/goal.ts';
import { STATED_COST } from './moves.js';

/** The refs of whole goals and of reviews. A step's spend is counted in its goal. */
const GOAL_REF = /^refs\/goals\/(?:review\.)?\d+$/;
const workIn = (text) => text.match(/\bwork\/\d+\.txt/g) ?? [];

/** The texts of blobs such as `commit:path`, with '' for one that is missing. One process reads them all. */
function readBlobs({ folder }, names) {
  let rest = execFileSync('git', ['cat-file', '--batch'], {
    cwd: folder,
    input: names.join('\n'),
    maxBuffer: Infinity,
  });
  return names.map(() => {
    const start = rest.indexOf('\n') + 1;
    const [, type, size = 0] = rest.toString('utf8', 0, start - 1).split(' ');
    const text = rest.toString('utf8', start, start + Number(size));
    rest = rest.subarray(type === 'missing' ? start : start + Number(size) + 1);
    return text;
  });
}

/** The last state of each goal that the threads have had, with the work that any of its saves held. */
function storedGoals(walk) {
  const { git } = walk.world;
  const refs = git.git('for-each-ref', '--format=%(refname) %(objectname)', 'refs/goals').split('\n');
  for (const [ref, tip] of refs.map((line) => line.split(' '))) {
    const known = walk.lastRead.get(ref);
    if (!GOAL_REF.test(ref) || tip === known) continue;
    const commits = git.git('rev-list', '--reverse', tip, ...(known ? [`^${known}`] : []));
    const names = commits.split('\n').flatMap((commit) => [`${commit}:goal.json`, `${commit}:work.patch`]);
    const texts = readBlobs(git, names);
    while (texts.length > 0) {
      const [json, patch] = texts.splice(0, 2);
      const goal = JSON.parse(json);
      const key = `${ref} ${goal.origin}`;
      const saved = [...(walk.goals.get(key)?.saved ?? []), ...workIn(patch)];
      walk.goals.set(key, { ...goal, patch, saved: new Set(saved) });
      expectRoundSound(walk, goal);
    }
    walk.lastRead.set(ref, tip);
  }
  return [...walk.goals.values()];
}

/** A round keeps every test that was accepted before it, and is proven only if it has a witness of its own. */
function expectRoundSound(walk, { accepted = [], adopted, forkPoint, branch }) {
  const { git } = walk.world;
  const rounds = accepted.filter(({ kind, isPart }) => kind === 'round' && !isPart);
  const round = rounds.at(-1);
  if (!round || round.outcome === 'held' || walk.judged.has(round.commit)) return;
  walk.judged.add(round.commit);
  const start = rounds.at(-2)?.commit ?? adopted ?? forkPoint;
  const own = git.git('rev-list', `${start}..${round.commit}`);
  const pushed = walk.pushes
    .filter((push) => push.branch === branch && own.includes(push.commit))
    .flatMap(({ written }) => Object.keys(written));
  const before = [...git.files(start), ...pushed];
  const after = git.files(round.commit);
  expect(after).toEqual(expect.arrayContaining(before.filter((path) => path.endsWith('.test.js'))));

  const sizeAt = (commit) => (walk.kind.isRatchet ? Number(git.read(commit, 'src/size')) : 0);
  const hasWitness =
    before.includes('BROKEN') ||
    git.read(start, 'src/cart.js') !== git.read(round.commit, 'src/cart.js') ||
    after.some((path) => path.startsWith('test/feature-') && !before.includes(path)) ||
    sizeAt(round.commit) < sizeAt(start);
  if (!hasWitness) expect(round).not.toMatchObject({ outcome: 'proven' });
}

/** What a step has saved stays in its state or on its branch, until the goal's own branch has it. */
function expectStepsKept(walk, goals) {
  const { git } = walk.world;
  const filesOf = (branch) => (git.tip(branch) ? git.files(branch) : []);
  const held = goals.flatMap(({ branch, patch }) => [...filesOf(branch), ...workIn(patch)]);
  for (const ref of git.git('for-each-ref', '--format=%(refname)', 'refs/goals/1--*').split('\n').filter(Boolean)) {
    const [json, patch] = readBlobs(git, [`${ref}:goal.json`, `${ref}:work.patch`]);
    const pushed = workIn(filesOf(JSON.parse(json).branch).join(' '));
    const saved = workIn(git.git('log', '-p', ref, '--', 'work.patch'));
    walk.steps.set(ref, [...(walk.steps.get(ref) ?? []), ...saved, ...pushed]);
    held.push(...pushed, ...workIn(patch));
  }
  expect(held).toEqual(expect.arrayContaining([...walk.steps.values()].flat()));
}

export function expectRules(walk) {
  const { hub, git, model } = walk.world;
  const goals = storedGoals(walk);

  for (const [branch, pushes] of Map.groupBy(walk.pushes, (push) => push.branch)) {
    expect(git.git('rev-list', branch).split('\n')).toEqual(expect.arrayContaining(pushes.map(({ commit }) => commit)));
    expect(git.files(branch)).toEqual(expect.arrayContaining(pushes.map(({ path }) => path)));
    const logo = pushes.map(({ written }) => written['logo.png']).findLast(Boolean);
    if (logo) expect(git.read(branch, 'logo.png')).toBe(logo);
  }
  for (const { branch, patch, saved } of goals) {
    if (!branch || !git.tip(branch)) continue;
    const everPushed = workIn(git.git('log', '--name-only', '--format=', branch));
    expect([...git.files(branch), ...workIn(patch)]).toEqual(expect.arrayContaining([...saved, ...everPushed]));
    expect(git.git('log', '-p', branch)).not.toMatch(/^\+(?:<{7}|madeup_live)|\.unmerged/m);
  }

  if (walk.kind.isParallel) expectStepsKept(walk, goals);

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
  expect(goals.filter(({ stop }) => stop?.reason === 'internal_error').map(({ stop }) => stop)).toEqual([]);
}

export function expectWithinStatedCost(billed) {
  expect(billed).toBeLessThanOrEqual(STATED_COST);
}

/** A job that was killed has no exit code. */
export function expectNoFailure(exitCode) {
  expect(exitCode ?? 0).toBe(0);
}

export function expectFinished(walk) {
  const { hub, git } = walk.world;
  const { goal } = walk;
  if (!goal) return expect(walk.threads).toEqual([]);
  expect([isUnfinished(goal), goal.outbox, goal.lease]).toEqual([false, [], undefined]);
  // With the issue deleted and the pull request closed, there is nowhere to set another goal.
  if (goal.status === 'cleared' || goal.stop.reason === 'answered') return expect(walk.threads).toEqual([]);

  const pull = hub.pull(goal.display.pullRequest.number);
  expect(hub.statuses).toContainEqual(expect.objectContaining({ sha: goal.proof.commit, state: 'success' }));
  if (pull.state !== 'open')
    return expect(pull.wasProven || (pull.merged && pull.lastHead === goal.proof.commit)).toBe(true);
  expect([pull.draft, git.git('merge-base', goal.proof.commit, pull.branch)]).toEqual([false, goal.proof.commit]);
  const merged = walk.mergedTree(pull);
  expect(merged).toBeDefined();
  // A person's own branch had the dropped file before any goal did, and only they may take it out.
  if (walk.isRewritten && !goal.adopted) expect(git.files(merged)).not.toContain('dropped.txt');
}
