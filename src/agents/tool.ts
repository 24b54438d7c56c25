import * as z from 'zod';
import type { CallResult } from '../goal/state/run-events.ts';
import type { ToolSpec } from '../model/conversation.ts';

export interface ToolContext {
  signal: AbortSignal;
  /** The most characters that a result may have. */
  limit: number;
}

export type ToolResult = string | CallResult;

export interface Tool<Result = ToolResult> {
  spec: ToolSpec;
  /** Throws `ToolError` for anything that the model can put right. */
  run(json: string, context: ToolContext): Promise<Result>;
}

/** An error whose message goes back to the model as the call's result. */
export class ToolError extends Error {}

export class MalformedCall extends ToolError {}

export function defineTool<Schema extends z.ZodObject, Result>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>, context: ToolContext) => Result | Promise<Result>,
): Tool<Result> {
  const { properties, required } = z.toJSONSchema(schema);
  return {
    spec: { name, description, parameters: { type: 'object', properties, required } },
    run: async (json, context) => {
      const input = schema.safeParse(parseArguments(json));
      if (input.success) return run(input.data, context);
      const faults = input.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ');
      throw new MalformedCall(`Bad arguments (${faults}). ${name} takes: ${Object.keys(schema.shape).join(', ')}.`);
    },
  };
}

/** Models send `null` for an argument that they mean to leave out. */
function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json || '{}', (_key, value: unknown) => value ?? undefined);
  } catch {
    throw new MalformedCall(
      'The arguments are not valid JSON, so nothing ran. Send the call again; if it was cut off, make it shorter.',
    );
  }
}
