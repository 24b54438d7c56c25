import { isDenial } from '../../../git/failures.ts';
import { GitError } from '../../../git/git.ts';
import { atomicPush } from '../../../git/remote.ts';
import { PROBE_ID } from '../../../goal/state/goal-id.ts';
import type { Findings } from '../../../loop/doctor/findings.ts';
import type { Base } from '../../../loop/recipe/sources.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { HostContext } from '../context.ts';

const SUBJECT = 'State ref and atomic push';

/** Pushes as a goal's saves do, to temporary refs, and then deletes them. */
export async function examinePushes(
  findings: Findings,
  { github }: HostContext,
  runtime: Runtime,
  base: Base,
): Promise<void> {
  const { repository, remote, settings, holder } = runtime;
  const name = `${PROBE_ID}-${holder.run}-${holder.attempt}`;
  const prefix = settings['branch-prefix'];
  const isPrefixTaken = await github.hasBranch(prefix.replace(/\/.*/, ''));
  const branch = (isPrefixTaken ? prefix.replaceAll('/', '-') : prefix) + name;
  const rules = await github.rulesFor(branch);
  const state = settings['state-refs'] + name;
  // A branch that may not be deleted would stay behind, so a second state ref stands in for it.
  const other = rules.includes('deletion') ? `${state}-2` : `refs/heads/${branch}`;
  const push = (args: string[]): Promise<string> => remote.withRetries(() => remote.git(args));
  const commit = (tree: string, parent?: string): Promise<string> =>
    repository.commit(tree, parent ? [parent] : [], "Test Goalkeeper's access [skip ci]\n");
  const empty = await repository.git(['mktree']);
  const first = await commit(empty);
  const second = await commit(empty, first);
  const work = await commit(await repository.treeOf(base.tip), base.tip);

  let stage: 'state' | 'branch' = 'state';
  try {
    await push(atomicPush(remote.url, [{ ref: state, to: first }]));
    stage = 'branch';
    await push(
      atomicPush(remote.url, [
        { ref: state, from: first, to: second },
        { ref: other, to: work },
      ]),
    );
    findings.say('passed', '`contents: write`', 'The token may push.');
    if ((await remote.fetch(state)) !== second)
      findings.say('failed', SUBJECT, 'The state could not be read back.', {
        fix: 'Set `state-refs: refs/heads/goal-state/` in `.github/goal.yml`.',
      });
    else if (rules.includes('deletion'))
      findings.say(
        'held',
        SUBJECT,
        'The state works. No branch was tried, since a rule would keep it from being deleted.',
      );
    else
      findings.say(
        'passed',
        SUBJECT,
        `A ref in \`${settings['state-refs']}\` and a branch moved in one push, and the ref was read back.`,
      );
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const { output } = error;
    if (isDenial(error)) {
      findings.say('failed', '`contents: write`', 'The token may not push.', {
        output,
        fix: "Add `contents: write` under the workflow's `permissions:`.",
      });
      return findings.say('skipped', SUBJECT, 'Not tried without that permission.');
    }
    const fix =
      stage === 'state'
        ? 'Lift the rule that GitHub names, or choose another prefix with `state-refs` in `.github/goal.yml`.'
        : `Leave \`${prefix}*\` out of the rule that GitHub names, or choose another \`branch-prefix\` in \`.github/goal.yml\`.`;
    findings.say('passed', '`contents: write`', 'The token may push.');
    findings.say('failed', SUBJECT, `GitHub refused the ${stage === 'state' ? 'state ref' : 'branch'}.`, {
      output,
      fix,
    });
  } finally {
    await deleteRefs(findings, runtime, [state, other]);
  }
}

async function deleteRefs(findings: Findings, { remote }: Runtime, refs: readonly string[]): Promise<void> {
  for (const ref of refs) {
    if (!(await remote.refs(ref)).includes(ref)) continue;
    await remote
      .withRetries(() => remote.git(['push', remote.url, `:${ref}`]))
      .catch((error: unknown) => {
        const output = error instanceof GitError ? error.output : undefined;
        findings.say('held', 'Clean-up', `\`${ref}\` could not be deleted.`, {
          output,
          fix: `Run \`git push origin :${ref}\`.`,
        });
      });
  }
}
