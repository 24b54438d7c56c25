import { remaining } from '../goal/budget.ts';
import { abridge, type CheckResult, type GateResult, type Proof } from '../goal/evidence.ts';
import { listSome } from '../goal/excerpt.ts';
import type { Stop, Turn } from '../goal/goal.ts';
import { remedyFor } from '../goal/stall.ts';
import { runChecks } from '../proof/checks.ts';
import { detect } from '../proof/detect.ts';
import type { Case } from '../proof/gates/case.ts';
import { failsOnlyAsBefore } from '../proof/gates/checks.ts';
import { prove } from '../proof/prove.ts';
import { inFreshRoom, runSetup } from '../proof/trial.ts';
import { type Hearing, verify } from '../proof/verifier.ts';
import { baselineCommit, takeBaselineApart } from './baseline.ts';
import { conflictNote, fetchBase, pushWork, withPatch } from './branch.ts';
import type { Bench, Run } from './run.ts';

const GATE_NAMES: Record<GateResult['gate'], string> = {
  checks: 'the checks',
  protected: 'the protected paths',
  clean_room: 'the clean room',
  machinery: 'the original machinery',
  tests: 'the original tests',
  verifier: 'the verifier',
};
const HELD_ADVICE =
  'Make the code pass them as they were. If the goal requires this change, keep it and give the reason in changed_tests; a person must then approve.';
const STALL_ADVICE = 'The last turn made no progress. Change your approach, or report blocked.';

/** The rest of a checkpoint: run the checks and hear the worker's proposal. Returns why the goal should stop, if it should. */
export async function settle(run: Run, bench: Bench, turn: Turn, look: () => Promise<void>): Promise<Stop | undefined> {
  const { holding, host } = run;
  // The push was refused when the turn ended.
  if (holding.patch && holding.goal.conflicts.length === 0) turn = await takeIn(run, bench, turn);
  const subject = await caseFor(run, bench);
  host.emit({ type: 'step', text: 'Running the checks' });
  const results = await runChecks(bench.room, subject.plan.checks, subject.baseline.checks, bench.lab.limits);
  const generated = await bench.room.checkout.ignoreGenerated();
  await bench.room.checkout.resetTo(
    await withPatch(run, subject.commit),
  );
  holding.update({ checks: results.map(abridge), proof: undefined });

  const { conflicts } = holding.goal;
  const isHeard = turn.proposal !== 'continue' && conflicts.length === 0;
  const proof = isHeard ? await hear(run, bench, subject, turn, results) : undefined;
  await look();
  // A comment that came in meanwhile may change the answer, so the worker gets it first.
  const hasMail = holding.goal.steering.some(({ delivered }) => !delivered) && remaining(holding.goal).turns > 0;
  const stop = proof?.verdict?.decision === 'accept' && !hasMail ? stopFor(turn, proof) : undefined;
  // A push during the proof leaves the head unproven, so the same claim is heard again on the new commit.
  if (stop && turn.proposal === 'complete' && (await hasMoved(run))) return settle(run, bench, await takeIn(run, bench, turn), look);
  const remedy = remedyFor(holding.goal.stall);

  const settled: Turn = {
    ...turn,
    settled: true,
    checks: results.map(brief),
    gates: proof?.gates.map(({ gate, outcome, note }) => ({ gate, outcome, note })) ?? [],
    spent: holding.goal.spent,
  };
  const feedback = [
    ...turn.notes,
    ...conflictNote(conflicts),
    ...(generated.length > 0
      ? [
          `The checks generate ${listSome(generated)}, so commits leave that out. To keep one, add \`!path\` to .gitignore.`,
        ]
      : []),
    ...(proof && stop?.reason !== 'proven' ? findings(turn, proof) : []),
    ...(remedy === 'none' ? [] : [STALL_ADVICE]),
  ];
  holding.update({
    proof,
    feedback,
    journal: holding.goal.journal.with(-1, settled),
    outbox: [...holding.goal.outbox, { key: `${holding.goal.origin}/turn-${turn.number}`, turn: turn.number }],
  });
  host.emit({ type: 'turn', turn: settled });
  return stop ?? (remedy === 'pause' ? { reason: 'stalled', detail: '' } : undefined);
}

async function hasMoved({ holding, remote }: Run): Promise<boolean> {
  const { pushed, branch, head } = holding.goal;
  return pushed && (await remote.fetch(`refs/heads/${branch}`)) !== head;
}

/** Pushes any work that is waiting, takes in what people pushed, and brings the worker's checkout up to date. */
async function takeIn(run: Run, { lab, room }: Bench, turn: Turn): Promise<Turn> {
  const { holding } = run;
  const { head = '' } = holding.goal;
  let made: Partial<Turn> = {};
  const work = await pushWork(run, { head, tree: await withPatch(run, head), notes: [] }, turn.summary, async (next, parent) => {
    made = { commit: next.head, changes: await run.repository.changeCounts(parent, next.head) };
  });
  await room.checkout.resetTo(work.tree);
  await room.setHead(work.head, lab.branch);
  return { ...turn, ...made, notes: [...turn.notes, ...work.notes] };
}

/** The head as it is now, against a baseline that follows any merge of the base. */
async function caseFor(run: Run, { lab }: Bench): Promise<Case> {
  const { holding, repository } = run;
  const commit = holding.goal.head ?? '';
  const start = await baselineCommit(run, await fetchBase(run, lab.limits.signal), commit);
  if (start !== holding.goal.baseline?.commit)
    await takeBaselineApart(run, lab, start, await detect(repository, start));
  const { plan, baseline } = holding.goal;
  if (!plan || !baseline) throw new Error('A turn was taken with no baseline.');
  return { lab, plan, baseline, commit };
}

async function hear(run: Run, bench: Bench, subject: Case, turn: Turn, results: CheckResult[]): Promise<Proof> {
  const { holding, host, secrets } = run;
  const hearing = (): Hearing => ({
    model: bench.verifier,
    secrets,
    goal: holding.goal,
    claim: { ...turn, proposal: turn.proposal === 'blocked' ? 'blocked' : 'complete' },
    onCall: (call) => host.emit({ type: 'tool', by: 'verifier', ...call }),
  });
  host.emit({ type: 'step', text: `Testing the claim "${turn.proposal}"` });

  if (turn.proposal === 'complete') {
    return prove(subject, {
      results,
      trustPeople: true,
      verify: async (proof, room, explain) => {
        const held = proof.gates
          .filter(({ outcome }) => outcome === 'held')
          .map(({ gate, paths = [] }) => [gate, ...paths].join(' '));
        const unheard = held.filter((key) => !holding.goal.sentBack.includes(key));
        if (unheard.length === 0 || turn.changedTests)
          return verify(subject, { ...(await explain()), changedTests: turn.changedTests }, room, hearing());
        holding.update({ sentBack: [...holding.goal.sentBack, ...unheard] });
        return proof;
      },
    });
  }
  // Work that leaves only the baseline's failures can be approved as it is, so it goes through the other gates too.
  if (subject.commit !== subject.baseline.commit && failsOnlyAsBefore(subject, results)) {
    const proof = await prove(subject, {
      results,
      holdFailures: true,
      trustPeople: true,
      verify: (judged, room) => verify(subject, judged, room, hearing()),
    });
    if (proof.verdict) return proof;
  }
  const bare: Proof = { commit: subject.commit, gates: [], checks: results.map(abridge), fixed: [], granted: [] };
  return inFreshRoom(bench.lab, subject.commit, async (room) => {
    await runSetup(room, bench.lab);
    return verify(subject, bare, room, hearing());
  });
}

function stopFor(turn: Turn, proof: Proof): Stop {
  if (turn.proposal === 'blocked') return { reason: 'worker_blocked', detail: '' };
  return { reason: proof.gates.some(({ outcome }) => outcome === 'held') ? 'needs_approval' : 'proven', detail: '' };
}

function findings({ proposal }: Turn, { gates }: Proof): string[] {
  return gates
    .filter(({ outcome, gate }) => outcome === 'failed' || (outcome === 'held' && gate !== 'checks'))
    .map(({ gate, outcome, note, detail }) => {
      // The turn's opening already shows the output of the checks.
      const output = gate === 'checks' ? undefined : detail;
      return [
        `Your "${proposal}" was rejected by ${GATE_NAMES[gate]}: ${note}`,
        outcome === 'held' && HELD_ADVICE,
        output,
      ]
        .filter(Boolean)
        .join('\n');
    });
}

function brief(result: CheckResult): CheckResult {
  return { ...abridge(result), excerpt: '' };
}
