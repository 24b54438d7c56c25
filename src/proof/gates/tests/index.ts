import * as z from 'zod';
import { checkLabel } from '../../../goal/contract/check.ts';
import { resultFor } from '../../../goal/state/checks.ts';
import { changesTests } from '../../../goal/state/proof/evidence.ts';
import { code, inline } from '../../../lib/markdown/escape.ts';
import { details, list, titled } from '../../../lib/markdown/layout.ts';
import { count, listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { turnedGreen } from '../../checks/compare-tests.ts';
import { listChecks } from '../../checks/results.ts';
import { CHANGES_EXPECTATIONS, KEEP_OR_EXPLAIN, originalsOf } from '../../originals/originals.ts';
import type { Brief, Finding, Gate, Rendering, StoredFinding } from '../gate.ts';
import { compareWithBaseline } from './compare.ts';

const MOST_FIXED_KEPT = 500;

const testsEvidenceSchema = z.object({
  /** Tests that failed at the baseline and pass now. */
  fixed: z.array(z.string()),
  /** Paths that `May change:` let through. */
  granted: z.array(z.string()),
});
type TestsEvidence = z.infer<typeof testsEvidenceSchema>;

/** With the baseline's tests put back, every test that ran at the baseline passes on the worker's code. */
export const testsGate: Gate<TestsEvidence> = {
  id: 'tests',
  title: 'Original tests',
  schema: testsEvidenceSchema,
  async run(candidate, { gates }) {
    const finding = await withAddedChecks(candidate, await compareWithBaseline(candidate));
    const isSound = ![...gates, finding].some(changesTests);
    const fixed = (await candidate.cleanRoom()).checks.flatMap((result) =>
      isSound ? turnedGreen(resultFor(candidate.baseline.checks, result), result) : [],
    );
    const granted = (await originalsOf(candidate)).restore.granted.map(({ path }) => path);
    return { ...finding, evidence: { fixed: fixed.slice(0, MOST_FIXED_KEPT), granted } };
  },
  render: renderTests,
  brief: briefOnTests,
};

async function withAddedChecks(candidate: Candidate, finding: Finding): Promise<Finding> {
  const { restore, testing, added } = await originalsOf(candidate);
  if (added.length === 0) return finding;
  const edited = restore.tests.filter(({ isNew }) => !isNew).map(({ path }) => path);
  const note = `${listChecks(added)} had nothing to run before the change, so it is the worker's own work.`;
  if (testing.length > 0 || edited.length === 0) return { ...finding, note: `${finding.note} ${note}` };
  const doubt = `It cannot vouch for the changes to ${listSome(edited)}.`;
  return {
    outcome: 'held',
    code: 'own_check',
    about: [...added.map(checkLabel), ...edited],
    note: `${note} ${doubt}`,
    paths: edited,
    advice: KEEP_OR_EXPLAIN,
  };
}

function renderTests({ evidence }: StoredFinding<TestsEvidence>): Rendering {
  const { fixed = [], granted = [] } = evidence ?? {};
  const title = `${count(fixed.length, 'test')} went from red to green`;
  const names = fixed.map((name) => inline(name, 200));
  const paths = granted.map((path) => code(path));
  return {
    headline: CHANGES_EXPECTATIONS,
    results: fixed.length > 8 ? details(`<b>${title}</b>`, list(names, 50)) : titled(title, list(names)),
    line: fixed.length > 0 ? `${title}.` : undefined,
    allowed: list(paths, 15),
  };
}

function briefOnTests({ evidence }: StoredFinding<TestsEvidence>): Brief {
  const { fixed = [], granted = [] } = evidence ?? {};
  return {
    facts: [
      fixed.length > 0 && `Red to green: ${listSome(fixed)}`,
      granted.length > 0 && `Allowed to change: ${listSome(granted)}`,
    ],
  };
}
