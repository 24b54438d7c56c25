import { appendFileSync } from 'node:fs';
import { Context } from '@actions/github/lib/context.js';
import { mayBeCommand } from '../../goal/contract/invocation.ts';

const OLDEST_NODE = 24;

/** Most comments are not commands. Their jobs end here, before any heavy library is loaded. */
function isOrdinaryComment({ eventName, payload }: Context): boolean {
  const setsObjective = process.env.INPUT_OBJECTIVE && payload.issue?.pull_request;
  return eventName === 'issue_comment' && !setsObjective && !mayBeCommand(payload.comment?.body ?? '');
}

if (!process.env.INPUT_GOAL && isOrdinaryComment(new Context())) {
  if (process.env.GITHUB_OUTPUT) appendFileSync(process.env.GITHUB_OUTPUT, 'status=none\n');
} else if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.log(`::error::Goalkeeper needs Node ${OLDEST_NODE}, and this is ${process.version}. Update the runner.`);
  process.exitCode = 1;
} else {
  const { runAction } = await import('./main.ts');
  await runAction();
}
