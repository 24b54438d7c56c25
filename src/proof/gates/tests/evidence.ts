import * as z from 'zod';
import { code, inline } from '../../../lib/markdown/escape.ts';
import { details, list, titled } from '../../../lib/markdown/layout.ts';
import { count, listSome } from '../../../lib/text/clip.ts';
import { CHANGES_EXPECTATIONS } from '../../originals/originals.ts';
import type { Brief, Rendering, StoredFinding } from '../gate.ts';

export const testsEvidenceSchema = z.object({
  /** Tests that failed at the baseline and pass now. */
  fixed: z.array(z.string()),
  /** Paths that `May change:` let through. */
  granted: z.array(z.string()),
});
export type TestsEvidence = z.infer<typeof testsEvidenceSchema>;

export function renderTests({ evidence }: StoredFinding<TestsEvidence>): Rendering {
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

export function briefOnTests({ evidence }: StoredFinding<TestsEvidence>): Brief {
  const { fixed = [], granted = [] } = evidence ?? {};
  return {
    facts: [
      fixed.length > 0 && `Red to green: ${listSome(fixed)}`,
      granted.length > 0 && `Allowed to change: ${listSome(granted)}`,
    ],
  };
}
