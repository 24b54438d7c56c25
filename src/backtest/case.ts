import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { baselineSchema, checkPlanSchema } from '../goal/state/checks.ts';
import { stopSchema } from '../goal/state/notice.ts';

/** A commit of the main line. For a merge, it stands for the whole pull request. */
export interface PastChange {
  commit: string;
  parent: string | undefined;
  /** The commit's message, or for a merge those of its pull request. */
  message: string;
  /** The earliest time at which the work is known to have existed. */
  writtenAt: string;
}

/** What running a change's tests showed. */
export const examinationSchema = z.union([
  z.object({ passedOver: z.string() }),
  z.object({
    plan: checkPlanSchema,
    /** The checks on the real change. */
    after: baselineSchema,
    /** What fails without the real change's source. */
    failing: z.array(z.string()),
  }),
]);
export type Examination = z.infer<typeof examinationSchema>;

export type Case = PastChange & { parent: string } & Extract<Examination, { plan: unknown }>;

const judgementSchema = z.object({
  isSolved: z.boolean(),
  why: z.string().optional(),
  /** The failure comes only from these names, which the real change made up and the objective does not give. */
  names: z.array(z.string()).optional(),
});
export type Judgement = z.infer<typeof judgementSchema>;

/** One model's attempt at one case. */
export const resultSchema = z.object({
  /** While the goal runs, this is the most that it may spend, so that a process that dies is charged for it. */
  cost: z.number(),
  isPriced: z.boolean().default(true),
  tokens: z.number().default(0),
  minutes: z.number().default(0),
  /** The stronger model took over. */
  tookOver: z.boolean().optional(),
  issue: z.number().optional(),
  reason: stopSchema.shape.reason.optional(),
  transcripts: z.array(z.string()).default([]),
  diff: z.string().optional(),
  /** Why the case could not be run or judged this time. */
  fault: z.string().optional(),
  /** Absent until the case is finished. */
  judgement: judgementSchema.optional(),
});
export type CaseResult = z.infer<typeof resultSchema>;

export function titleOf({ message }: PastChange): string {
  return message.split('\n', 1)[0] ?? '';
}

/** One JSON file for each commit, in a folder named after all that the records depend on. */
export class Records<Schema extends z.ZodType> {
  readonly folder: string;
  readonly #schema: Schema;

  constructor(parent: string, dependsOn: unknown, schema: Schema) {
    this.folder = join(parent, hash('sha256', JSON.stringify(dependsOn)).slice(0, 12));
    this.#schema = schema;
  }

  async get(commit: string): Promise<z.output<Schema> | undefined> {
    const path = join(this.folder, `${commit}.json`);
    return existsSync(path) ? this.#schema.parse(JSON.parse(await readFile(path, 'utf8'))) : undefined;
  }

  async set(commit: string, record: z.input<Schema>): Promise<void> {
    const path = join(this.folder, `${commit}.json`);
    await mkdir(this.folder, { recursive: true });
    // A process that dies must not leave half a file.
    await writeFile(`${path}.new`, JSON.stringify(record));
    await rename(`${path}.new`, path);
  }
}
