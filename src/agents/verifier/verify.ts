import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { AgentContext } from '../agent.ts';
import { ask } from '../ask.ts';
import { type Tool, ToolError } from '../tool.ts';
import { type Briefing, briefSections, REVIEWER_SYSTEM, type Subject, VERIFIER_SYSTEM } from './brief.ts';
import { type Review, verdictTool } from './verdict.ts';

const MOST_CALLS = 40;
const TRY_FIRST =
  'You have run no comparison that works, so nobody has tried to break this change. Use compare, and then give your verdict. Your findings are kept. If nothing here can be run, give it again and say why.';

/** Who judges which claim. */
export interface VerifierInput extends AgentContext {
  briefing: Briefing;
  /** What the verifier gets beside its own tools. */
  moreTools?: readonly Tool[];
}

/** The verifier's own tools, and the comparisons that it has made with them so far. */
interface Means {
  tools: readonly Tool[];
  comparisons: readonly unknown[];
  hasTried: () => boolean;
  signal: AbortSignal;
}

/** Asks the verifier for its verdict on a claim. Throws `Halt` if it gives none. */
export async function verify(
  { briefing, moreTools = [], ...context }: VerifierInput,
  subject: Subject,
  { tools, comparisons, hasTried, signal }: Means,
): Promise<Review> {
  const { name, window } = context.model;
  const verdict = verdictTool(briefing, subject, comparisons);
  const mustTry = briefing.claim.proposal === 'complete' && subject.changesCode;
  let sentBack: Review | undefined;
  let brief: string | undefined;
  const run: Tool<Review>['run'] = async (json, toolContext) => {
    const review = withFindingsOf(sentBack, { ...(await verdict.run(json, toolContext)), brief });
    if (!mustTry || hasTried() || (review.verdict.decision !== 'accept' && !briefing.isReview)) return review;
    if (sentBack) return { ...review, isUntried: true };
    sentBack = { ...review, isUntried: true };
    throw new ToolError(TRY_FIRST);
  };
  // The first verdict stands if no second one comes, unless the verifier has seen something new since.
  const standing = (): Review | undefined => (hasTried() ? undefined : sentBack);
  const answer = await ask({
    ...context,
    signal,
    role: 'verifier',
    system: briefing.isReview ? REVIEWER_SYSTEM : VERIFIER_SYSTEM,
    sections: briefSections(briefing, subject, window),
    onOpening: (text) => (brief ??= text),
    tools: [...tools, ...moreTools].map((tool) => whileAffordable(tool, context)),
    result: { spec: verdict.spec, run },
    mostCalls: MOST_CALLS,
  }).catch((error: unknown) => {
    if (!isOverBudget(error)) throw error;
    if (standing()) return { text: '' };
    throw new Halt(error.reason, 'Too little was left for the verifier to judge the claim.');
  });
  if ('result' in answer) return answer.result;
  const first = standing();
  if (first) return first;
  throw new Halt('verifier_failed', `\`${name}\` gave no verdict when asked three times.`, clip(answer.text, 1000));
}

/** A finding with the same words, or on the same line, is the earlier one again. */
function withFindingsOf(earlier: Review | undefined, review: Review): Review {
  const omitted = (earlier?.findings ?? []).filter(({ text, path, line }) =>
    review.findings.every((now) => now.text !== text && !(line && now.line === line && now.path === path)),
  );
  return { ...review, findings: [...review.findings, ...omitted] };
}

/** Tools stop once three quarters of what was left have been spent, so that the search does not cost the verdict. */
function whileAffordable(tool: Tool, { model: { guard } }: AgentContext): Tool {
  const least = guard.affordableInput('verifier') / 4;
  const run: Tool['run'] = async (json, context) => {
    if (guard.affordableInput('verifier') < least)
      throw new ToolError('The budget is nearly spent. Give your verdict.');
    return tool.run(json, context);
  };
  return { ...tool, run };
}
