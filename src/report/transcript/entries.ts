import { checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, describeResult, isPassing } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import type { GateResult } from '../../goal/state/proof/evidence.ts';
import type { AgentName, CallResult } from '../../goal/state/run-events.ts';
import { clip, clipMiddle } from '../../lib/text/clip.ts';
import { dataUrl, type Image } from '../../model/images.ts';
import { describeRecipe } from '../../recipe/describe.ts';
import { gistOf, readableArguments } from '../tool-call.ts';
import { block, folded, html, type Markup, output, sentence } from './markup.ts';

const ICONS = { passed: '✅', failed: '❌', held: '✋', skipped: '➖' };

export function contractEntry({ contract, requester, base }: Goal): Markup {
  return html`<p class="faint">Set by ${requester.login}, on <code>${base}</code>.</p><blockquote>${clipMiddle(contract.text, 20_000)}</blockquote>\n`;
}

export function wordsEntry(by: string, text: string, limit: number): Markup {
  return html`<blockquote><b>${by}:</b> ${clipMiddle(text.trim(), limit)}</blockquote>\n`;
}

export interface CallEntry {
  by: AgentName;
  name: string;
  arguments: string;
  /** Absent if the call never returned. */
  result?: CallResult;
  /** The goal's spend when the call was made. */
  spent: string;
}

export function callEntry({ by, name, arguments: given, result, spent }: CallEntry, limit: number): Markup {
  const hasFailed = result?.isError || result?.hasFailed;
  const title = html`<small>${spent}</small> ${by !== 'worker' && `${by}: `}<b>${clip(name, 40)}</b> <code>${clip(gistOf(given), 200)}</code>`;
  const answer = result ? block(result.text, limit) : html`<p class="faint">There was no result.</p>`;
  return html`${folded(title, [block(readableArguments(given), limit), answer], hasFailed ? 'call failed' : 'call')}\n`;
}

/** A result's images stand below its folded call, two to a row. */
export function imagesEntry(images: readonly Image[]): Markup {
  const figures = images.map(
    (image) => html`<figure><figcaption>${image.caption}</figcaption><img alt="" src="${dataUrl(image)}"></figure>`,
  );
  return html`<div class="images">${figures}</div>\n`;
}

export function diffEntry(diff: string, limit: number): Markup {
  const paths = [...diff.matchAll(/^diff --git "?a\/.* "?b\/(.*?)"?$/gm)].map(([, path]) => path);
  // One element for a run of lines keeps a long diff light.
  const parts = clipMiddle(diff, limit).split(/((?:^\+.*\n?)+|(?:^-.*\n?)+)/m);
  const lines = parts.map((part, index) =>
    index % 2 === 0 ? part : part.startsWith('+') ? html`<ins>${part}</ins>` : html`<del>${part}</del>`,
  );
  return html`${folded(html`<b>Diff</b> <code>${clip(paths.join(', '), 200)}</code>`, html`<pre>${lines}</pre>`, 'call')}\n`;
}

export function recipeEntry({ work: { plan } }: Goal): Markup {
  return html`${plan && folded('The recipe', block(describeRecipe(plan.recipe).join('\n'), 20_000))}`;
}

export function checkList(results: readonly CheckResult[], limit: number): Markup {
  const items = results.map(
    (result) =>
      html`<li>${isPassing(result) ? '✅' : '❌'} <code>${checkLabel(result)}</code> ${describeResult(result)}${result.excerpt && folded('Output', block(result.excerpt, limit))}</li>`,
  );
  return html`<ul class="plain">${items}</ul>\n`;
}

export function gateList(gates: readonly GateResult[], limit: number): Markup {
  const items = gates.map(
    ({ outcome, title, note, detail }) =>
      html`<li>${ICONS[outcome]} <b>${title}:</b> ${sentence(note)}${output(detail, limit)}</li>`,
  );
  return html`${items.length > 0 && html`<ul class="plain">${items}</ul>`}\n`;
}
