import { trustedCodeOf } from '../../src/loop/baseline/trusted.ts';

/** A step of a goal that was based on `release`, in a job that began when `main` was the default branch. */
function stepRun({ tips, renamed = {} }) {
  return {
    state: { goal: { base: 'goal/1-cart', parent: { base: 'release' }, work: { kind: 'branched', head: 'work' } } },
    settings: { 'branch-prefix': 'goal/', 'setup-env': [] },
    ci: { defaultBranch: 'main' },
    host: { newNameOf: async (name) => renamed[name] },
    remote: { fetch: async (ref) => tips[ref.slice('refs/heads/'.length)] },
    repository: { mergeBase: async (tip) => `fork of ${tip}` },
  };
}

test.each([
  ['is still there', { tips: { release: 'r', main: 'm' } }, 'fork of r'],
  ['was renamed', { tips: { stable: 's', main: 'm' }, renamed: { release: 'stable' } }, 'fork of s'],
  ['was deleted', { tips: { main: 'm' } }, 'fork of m'],
  ['was deleted, and the default branch renamed', { tips: { trunk: 't' }, renamed: { main: 'trunk' } }, 'fork of t'],
])("a step trusts people's code when the whole goal's base %s", async (_, branches, commit) => {
  expect(await trustedCodeOf(stepRun(branches), 'other steps')).toEqual({ commit });
});

test('a step with no branch left to trust stops for a reason that names the base', async () => {
  await expect(trustedCodeOf(stepRun({ tips: {} }), 'other steps')).rejects.toMatchObject({
    reason: 'invalid_settings',
    message: expect.stringContaining('`release`'),
  });
});
