import { resources } from '../../goal/budget/limits.ts';
import { describeResult, isBlocking } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { isObjection } from '../../goal/state/proof/evidence.ts';
import { latestWith } from '../../goal/state/turn.ts';
import { clip } from '../../lib/text/clip.ts';
import { figure, isCostUnknown } from '../spending/figures.ts';
import { adviceFor, cautionsOf, goalWitnessSentence, headline, omissionsOf } from '../status.ts';
import { gateList } from './entries.ts';
import { folded, html, Markup, output, sentence } from './markup.ts';

const OPEN_OUTLINE = 12;
const LONGEST = 20_000;

/** No script may run, and nothing may be loaded from outside the page. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const STYLE = new Markup(`
:root{color-scheme:light dark;--text:light-dark(#1f2328,#e6edf3);--faint:light-dark(#59636e,#9198a1);--page:light-dark(#fff,#0d1117);--box:light-dark(#f6f8fa,#161b22);--line:light-dark(#d1d9e0,#3d444d);--good:light-dark(#116329,#56d364);--bad:light-dark(#b3261e,#ff7b72);--link:light-dark(#0969da,#58a6ff)}
body{font:15px/1.5 system-ui,sans-serif;color:var(--text);background:var(--page);max-width:56rem;margin:0 auto;padding:1rem;overflow-wrap:anywhere}
h1{font-size:1.4rem;margin:.2rem 0}h2{font-size:1.15rem;margin:0;padding-top:1.2rem;border-bottom:1px solid var(--line)}h3{font-size:1rem;margin:1rem 0 .3rem}
p,ul,ol{margin:.5rem 0}ul,ol{padding-left:1.3rem}a{color:var(--link)}
pre,code{font:.8rem/1.45 ui-monospace,monospace}code{background:var(--box);padding:.1em .25em;border-radius:4px}
pre{background:var(--box);padding:.5rem;margin:.3rem 0;border-radius:6px;white-space:pre-wrap}
blockquote{margin:.5rem 0;padding-left:.7rem;border-left:3px solid var(--line);white-space:pre-wrap}
summary{cursor:pointer;padding:.25rem 0}.call>summary{white-space:nowrap;overflow:hidden;text-overflow:ellipsis}
section{content-visibility:auto;contain-intrinsic-size:auto 30rem}
small,.faint{color:var(--faint)}h2 small{white-space:nowrap;font-weight:400;font-size:.8rem}.failed>summary,.warning,del{color:var(--bad)}ins{color:var(--good)}ins,del{text-decoration:none}
.images{display:grid;grid-template-columns:1fr 1fr;gap:.5rem}figure{margin:0}figcaption{font-size:.8rem;color:var(--faint)}img{max-width:100%;outline:1px solid var(--line)}
.plain{list-style:none;padding:0}.plain li{margin:.25rem 0}
`);

export interface OutlineEntry {
  id: string;
  title: string;
  remark?: string;
}

/** The head of the page. A killed run's page may end anywhere after it. */
export function pageStart(title: string): Markup {
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>${clip(title, 200)}</title><style>${STYLE}</style>\n`;
}

/** How the run ended and why, for the top of the page. */
export function ending(goal: Goal, failure: string | undefined): Markup {
  const { stop, contract, proof, spent, limits, conditions } = goal;
  const summary = latestWith(goal, 'summary')?.summary;
  const failing = goal.status === 'complete' ? [] : goal.checks.filter(isBlocking);
  const objections = proof?.gates.filter(isObjection) ?? [];
  const amounts = resources.map((name) => {
    const limit = limits[name];
    if (name === 'cost' && isCostUnknown(goal)) return 'cost unknown';
    return `${figure(name, spent[name])}${limit === null ? '' : ` of ${figure(name, limit)}`}${name === 'cost' ? '' : ` ${name}`}`;
  });
  const title = failure
    ? '❌ The run failed'
    : stop
      ? headline(goal)
      : '🔄 This run ended, and another carries the goal on';
  return html`<header id="top"><small>Goal ${goal.id}: ${clip(contract.title, 200)}</small><h1>${title}</h1>
${output(failure, LONGEST)}${[goalWitnessSentence(goal), stop?.detail].map((text) => text && html`<p>${sentence(text)}</p>`)}${output(stop?.output, LONGEST)}
${failing.map((result) => html`<p>❌ <code>${result.command}</code> still fails: ${describeResult(result)}</p>${output(result.excerpt, LONGEST)}`)}
${gateList(objections, LONGEST)}
${summary && html`<p class="faint">The worker's last words:</p><blockquote>${summary}</blockquote>`}
${[...cautionsOf(goal), ...omissionsOf(goal), ...(goal.cautions ?? [])].map((text) => html`<p>⚠️ ${sentence(text)}</p>`)}
${stop && goal.status !== 'complete' && html`<p><b>Next:</b> ${sentence(adviceFor(goal, stop))}</p>`}
<p class="faint">${[...amounts, conditions?.model, stop?.reason].filter(Boolean).join(' · ')}</p></header>\n`;
}

export function outline(sections: readonly OutlineEntry[]): Markup {
  const items = sections.map(
    ({ id, title, remark }) => html`<li><a href="#${id}">${title}</a> ${remark && html`<small>${remark}</small>`}</li>`,
  );
  const list = html`<ul class="plain">${items}</ul>`;
  return html`<nav>${sections.length > OPEN_OUTLINE ? folded(html`<b>Outline</b>, ${sections.length} parts`, list) : html`<h2>Outline</h2>${list}`}</nav>\n`;
}

export function sectionStart({ id, title }: OutlineEntry, spent: string, isFirst: boolean): Markup {
  return html`${!isFirst && html`</section>`}<section id="${id}"><h2>${title} <small>${spent} · <a href="#top">top</a></small></h2>\n`;
}
