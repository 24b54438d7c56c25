import { excerptOf } from '../../../ecosystems/failure-excerpt.ts';
import { withoutTerminalCodes } from '../../../lib/text/terminal-codes.ts';

const KEPT_OF_STEP = 1_000_000;
const STEP_START = '##[group]Run ';
const STEP_FAILED = /##\[error\](?:Process completed|The (?:job|operation|action) )[^\n]*\n/;

/** The failing part of a job's log: the output of the step that failed. Memory stays bounded whatever the log's size. */
export async function failingPart(log: ReadableStream<Uint8Array>): Promise<string> {
  let step = '';
  for await (const chunk of log.pipeThrough(new TextDecoderStream() as TransformStream<Uint8Array, string>)) {
    step += chunk;
    // An action fails by an error line alone, and the job's clean-up follows it.
    const end = STEP_FAILED.exec(step) ?? /Z Post job cleanup\./.exec(step);
    step = step.slice(0, end ? end.index + end[0].length : undefined);
    const firstError = step.indexOf('##[error]');
    step = step.slice(
      Math.max(0, step.lastIndexOf(STEP_START, end?.[0].startsWith('#') || firstError < 0 ? undefined : firstError)),
    );
    if (end) break;
    if (step.length > KEPT_OF_STEP) step = step.slice(0, KEPT_OF_STEP / 2) + step.slice(-KEPT_OF_STEP / 4);
  }
  const text = withoutTerminalCodes(step).replace(/^\d{4}-[\d-]+T[\d:.]+Z ?|\r|Post job cleanup\.$/gm, '');
  const command = text.startsWith(STEP_START) ? `$ ${text.slice(STEP_START.length, text.indexOf('\n'))}\n` : '';
  const output = command ? text.slice(Math.max(0, text.indexOf('##[endgroup]'))) : text;
  return command + excerptOf(output.replace(/^##\[(?:end)?group\]/gm, '').replace(/^##\[error\]/gm, 'error: '));
}
