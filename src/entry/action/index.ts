import { appendFileSync, readFileSync } from 'node:fs';
import { mayBeCommand } from '../../goal/contract/invocation.ts';

const OLDEST_NODE = 24;

/** Most comments are not for us. They end here, before any library is loaded. */
function isOrdinaryComment({ GITHUB_EVENT_NAME, GITHUB_EVENT_PATH, INPUT_GOAL }: NodeJS.ProcessEnv): boolean {
  if (GITHUB_EVENT_NAME !== 'issue_comment' || !GITHUB_EVENT_PATH || INPUT_GOAL) return false;
  const { comment } = JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8')) as { comment?: { body?: string } };
  return !mayBeCommand(comment?.body ?? '');
}

if (isOrdinaryComment(process.env)) {
  if (process.env.GITHUB_OUTPUT) appendFileSync(process.env.GITHUB_OUTPUT, 'status=none\n');
} else if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.log(`::error::Goalkeeper needs Node ${OLDEST_NODE}, and this is ${process.version}. Update the runner.`);
  process.exitCode = 1;
} else {
  const { runAction } = await import('./main.ts');
  await runAction();
}
