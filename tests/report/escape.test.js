import * as fc from 'fast-check';
import { afterPrefix } from '../../src/goal/contract/invocation.ts';
import { inline, logText, prose, quote } from '../../src/lib/markdown/escape.ts';
import { commitMessage, pullRequestTitle } from '../../src/loop/checkpoint/commit-message.ts';
import { card } from '../../src/report/markdown/card.ts';
import { checkReport } from '../../src/report/markdown/check.ts';
import {
  answerComment,
  faultComment,
  noticeComment,
  statusComment,
  threadReply,
  trackingIssue,
} from '../../src/report/markdown/comments.ts';
import { workersDescription } from '../../src/report/markdown/description.ts';
import { pullRequestBody } from '../../src/report/markdown/pull-request.ts';
import { runEventText } from '../../src/report/terminal/log.ts';
import { aGoal, aProof, workAt } from '../support/goals.js';
import { forAll } from '../support/property.js';
import { markdown } from '../support/thread-page.js';

const site = {
  url: 'https://github.com/example/shop',
  runUrl: 'https://github.com/example/shop/actions/runs/1',
  command: '/goal',
};

const ATTACKS = [
  ...[
    '@someone',
    '@org/team',
    '&#64;someone',
    '\\@someone',
    '@',
    'someone',
    '#77',
    '#',
    '77',
    'GH-77',
    'other/repo#77',
  ],
  ...['Fixes #77', 'closes: other/repo#77', 'resolved https://github.com/o/r/issues/77', 'fixes', 'Closes GH-77'],
  ...[
    '![x](https://evil.example/x.png)',
    '<img src="https://evil.example/x.png">',
    '[x]: https://evil.example',
    'https://evil.example',
    'www.evil.example',
    '[x](javascript:alert(1))',
    '[fixes](https://github.com/o/r/pull/77)',
    'https://ghe.example/o/r/issues/77',
    '[^x]: x',
    '[',
    '](',
    '!',
  ],
  ...[
    '</details>',
    '<details>',
    '</code>',
    '<!--',
    '-->',
    '<!-- goalkeeper:card:1 -->',
    '```',
    '~~~',
    '`',
    '``',
    '|',
    '\\',
    '**',
    '_',
    '~~',
    '$$',
    '<',
  ],
  ...[
    '# ',
    '---',
    '===',
    '> ',
    '- ',
    '1. ',
    '[!WARNING]',
    '[ ] ',
    '    ',
    '\n| a |\n|-|\n| ',
    '\n```mermaid\n',
    '/goal clear',
    '[skip ci]',
    'Co-authored-by: x <x@example.com>',
  ],
  ...[
    '::error::x',
    '::',
    ':',
    '##[error]',
    '##',
    '\n',
    '\n\n',
    '\r',
    '\u2028',
    '\u0085',
    '\u001b[0m',
    '\0',
    '\u202e',
    '\u00a0',
    '\ufeff',
    ' ',
    '\t',
  ],
];
const hostile = fc.array(
  fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...ATTACKS) }, fc.string({ unit: 'binary', maxLength: 3 })),
  { maxLength: 8 },
);
// One visible letter keeps the text from being empty, which would rightly drop its section.
const texts = fc.tuple(hostile, hostile).map(([before, after]) => [...before, 'x', ...after].join(''));

const plainGoal = aGoal();

function goalWith(text, reason, times = 1) {
  const many = (item) => Array(times).fill(item);
  const result = {
    command: text,
    metric: { label: text, op: '<', target: 1 },
    outcome: 'failed',
    exitCode: 0,
    seconds: 1,
    excerpt: text,
    value: 2,
  };
  // Survivors are slow to render. Past those in view, a shorter text still overflows a report that does not clip it.
  const survivors = many(text)
    .map((whole, index) => (index < 6 ? whole : whole.slice(0, 1000)))
    .map((words) => ({ path: words, line: 1, from: words, to: words }));
  const evidence = {
    tests: { fixed: many(text), granted: many(text) },
    mutation: { mutation: { caught: 1, discarded: 1, untried: 1, seconds: 1, survivors } },
    verifier: {
      comparisons: many({ command: text, before: text, after: text, differs: true }).slice(0, 16),
      differences: many({ input: text, before: text, after: text }).slice(0, 6),
    },
  };
  const gates = aProof({ tests: 'held' }).gates.map((gate) => ({
    ...gate,
    note: text,
    detail: text,
    paths: many(text),
    evidence: evidence[gate.gate],
  }));
  const verdict = { decision: 'accept', reason: text, criteria: many({ requirement: text, evidence: text }) };
  const goal = plainGoal;
  const part = {
    name: text,
    version: text,
    value: text,
    command: text,
    kind: 'lint',
    step: text,
    why: text,
    from: text,
  };
  const turn = {
    phase: 'judged',
    number: 1,
    summary: text,
    title: text,
    proposal: 'complete',
    commit: 'a'.repeat(40),
    changes: { files: 1, added: 1, removed: 1 },
    checks: many(result),
    gates: gates.slice(0, 5),
    notes: many(text),
    spent: goal.spent,
  };
  return {
    ...goal,
    status: { approved: 'complete', needs_approval: 'blocked', push_refused: 'paused' }[reason],
    stop: { reason, detail: text, output: text },
    contract: {
      ...goal.contract,
      text,
      title: text,
      file: text,
      criteria: many(text),
      stories: many({ id: text, title: text, text }),
    },
    tracking: { name: text },
    conditions: { model: text, priced: true, sandboxed: true, engine: 'command' },
    work: workAt(aProof().commit, {
      plan: {
        checks: many(result),
        protect: many(text),
        mayChange: many(text),
        recipe: {
          tools: many(part),
          env: many(part),
          setup: many(part),
          services: many(part),
          checks: many(part),
          leftToCi: many(part),
        },
      },
      baseline: { commit: 'b'.repeat(40), setup: text, notes: many(text), checks: many(result) },
    }),
    checks: many(result),
    proof: aProof(
      {},
      {
        gates,
        verdict,
        checks: many(result),
        witnesses: many({ kind: 'test', name: text }),
        changedTests: text,
      },
    ),
    findings: many({ label: 'F1', text, path: text }),
    journal: many(turn),
    display: { card: 5, pullRequestRefused: text },
  };
}

function reports(text, reason, times) {
  const goal = goalWith(text, reason, times);
  return [
    card(goal, site),
    card(
      {
        ...goal,
        contract: { ...goal.contract, parallel: 2 },
        steps: { list: [{ id: text, objective: text, after: [], state: 'waiting' }] },
      },
      site,
    ),
    pullRequestBody(goal, site),
    noticeComment(goal, { kind: 'turn', turn: 1, stop: goal.stop }, site),
    statusComment(goal, site, false),
    checkReport(goal.proof, goal.work.baseline, site),
    faultComment(goal.stop, site),
    answerComment(text, site),
    noticeComment(goal, { kind: 'aside', text }, site),
    ...['draft_ready', 'draft_questions'].map((code) =>
      noticeComment({ ...goal, draft: { questions: [text, text] } }, { kind: 'stop', stop: { reason: code } }, site),
    ),
    threadReply({ path: text, commit: goal.proof.commit, account: text, evidence: text }, site),
    trackingIssue(goal, site),
  ];
}

/** What someone else's Markdown may become. */
const FORMATTING =
  /^<\/?(?:p|br|hr|ul|ol|li|strong|em|s|blockquote|pre|table|thead|tbody|tr|th|td)\b|^<code class="language-(?!mermaid)|^<a href="mailto:|^<\/a>/;
const WEB_LINK = /^<a href="https?:\/\/(?:redirect\.github\.com\/|(?![^"?#]*\/(?:issues|pull)\/\d))[^"]*">/;
const isFormatting = (tag) => FORMATTING.test(tag) || WEB_LINK.test(tag);

/** The page's tags, less code spans, and less the formatting inside a quotation. */
function skeleton(page) {
  let depth = 0;
  return page.match(/<[^>]*>/g).filter((tag) => {
    if (tag === '</blockquote>') depth--;
    const isQuoted = depth > 0;
    if (tag === '<blockquote>') depth++;
    return !/^<\/?code>$/.test(tag) && !(isQuoted && isFormatting(tag));
  });
}

const outsideCode = (page) =>
  markdown.utils.unescapeAll(page.replace(/<code[^>]*>[\s\S]*?<\/code>/g, ' ').replace(/<[^>]*>/g, ' '));
const MENTION = /(?<!\w)@[a-z\d]/i;
const REFERENCE = /(?:#|\bgh-|:\/\/\S+\/issues\/)77/i;
const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?(?:\s*#|\s+(?:[\w/]+#|gh-|https:\S+\/issues\/))77/i;
const REASONS = ['approved', 'needs_approval', 'push_refused'];

/** What each pattern matches. One `expect` of the list costs far less than one for each pattern. */
const found = (text, patterns) => patterns.flatMap((pattern) => pattern.exec(text)?.[0] ?? []);

/** Whatever would mention, refer, close, forge a marker or give a command, in a body and its rendered page. */
const faultsIn = (body, page) => [
  ...found(outsideCode(page), [MENTION, REFERENCE]),
  ...found(body, [CLOSING, /(?<!\\)<!--/]),
  ...(afterPrefix(body, '/goal') === undefined ? [] : ['a command']),
];

test('no text mentions, closes, loads, breaks out or forges in any comment, pull request or summary', () => {
  const skeletons = (reason) => reports('x', reason).map((body) => skeleton(markdown.render(body)));
  const harmless = Object.fromEntries(REASONS.map((reason) => [reason, skeletons(reason)]));
  return forAll(
    [texts, fc.constantFrom(...REASONS)],
    (text, reason) => {
      for (const [index, body] of reports(text, reason).entries()) {
        const page = markdown.render(body);
        expect(skeleton(page).join('')).toBe(harmless[reason][index].join(''));
        expect(faultsIn(body, page)).toEqual([]);
      }
    },
    150,
  );
});

test("the worker's description keeps only its formatting, and ticks nothing", () =>
  forAll(
    [texts, fc.constantFrom('', '- [x] ', '## ', '| a |\n|-|\n| ', '```js\n', '**')],
    (text, opening) => {
      const goal = goalWith('x', 'approved');
      const body = workersDescription({ ...goal, journal: [{ ...goal.journal[0], description: opening + text }] });
      const page = markdown.render(body);
      const others = skeleton(page).filter((tag) => !isFormatting(tag) && !/^<\/?sub>/.test(tag));
      const ticked = markdown
        .parse(body, {})
        .filter(({ type, content }) => type === 'inline' && /^\[x\]/i.test(content));
      expect([...others, ...faultsIn(body, page), ...ticked]).toEqual([]);
      expect(page).toMatch(/<p><sub>That is the worker's description.*<\/p>\n$/);
    },
    1500,
  ));

test('an answer keeps only its formatting, gives no command, and leaves nothing open', () =>
  forAll(
    [texts, fc.constantFrom('', '- ', '## ', '| a |\n|-|\n| ', '```js\n', '**', '[')],
    (text, opening) => {
      const body = `${prose(opening + text, 6000)}\n\n## After`;
      const page = markdown.render(body);
      expect(skeleton(page).filter((tag) => !isFormatting(tag))).toEqual(['<h2>', '</h2>']);
      expect([...faultsIn(body, page), ...found(body, [/^\s*\/goal\s/m])]).toEqual([]);
      expect(page).toMatch(/<h2>After<\/h2>\n$/);
    },
    700,
  ));

test.each([
  '```python\ndef total(items):\n    for item in items:\n\n        yield item * 2  # <b>\n```',
  '````text\n```js\nnested\n```\n````',
  '| Call | Time |\n| :- | -: |\n| `a \\| b` | **2 s** |',
  '1. First\n   - *inner*, ~~gone~~\n2. Second',
  'See [the guide](https://example.com/a_b?c=1&d=2#e), and `List<T>` in snake_case_name.',
])('the answer %j renders as it was written, also in a quotation', (answer) => {
  const page = markdown.render(answer);
  expect(markdown.render(prose(answer, 6000))).toBe(page);
  expect(markdown.render(quote(answer))).toBe(`<blockquote>\n${page}</blockquote>\n`);
});

test.each([
  ['Read https://example.com/a_b_.html.', '<a href="https://example.com/a_b_.html">'],
  ['[That bug](https://github.com/o/r/issues/7)', '<a href="https://redirect.github.com/o/r/issues/7">That bug</a>'],
  ['In [cart.js](src/cart.js)', 'In <em>cart.js</em>'],
  ['![A chart](https://example.com/x.png)', '<p>[A chart]</p>'],
  ['It returns Vec<T>. <!-- really -->', 'Vec&lt;T&gt;. &lt;!-- really --&gt;'],
  ['# ✅ Proven', '<p><strong>✅ Proven</strong></p>'],
  ['- ##\n  a\n- ##\n  b', '<p>a</p>\n</li>'],
  ['> [!WARNING]', '[\u200b!WARNING]'],
  [`${'>'.repeat(5000)} deep`, '…'],
])('the answer %#, which cannot stay as it is, is still readable', (answer, html) => {
  expect(markdown.render(prose(answer, 6000))).toContain(html);
});

test('no text mentions, closes, skips CI or adds a trailer in a commit message or a title', () =>
  forAll(
    [texts],
    (text) => {
      const goal = goalWith(text, 'approved');
      const message = commitMessage(goal, text, { coAuthor: 'github.com' });
      const patterns = [MENTION, REFERENCE, CLOSING, /\[skip ci\]|(?!\n)\p{Cc}/u];
      expect([message, pullRequestTitle(goal)].flatMap((written) => found(written, patterns))).toEqual([]);
      expect(message.match(/^Co-authored-by:/gim)).toHaveLength(1);
    },
    1000,
  ));

test('no text issues a workflow command in the log', () =>
  forAll(
    [texts],
    (text) => {
      const events = [
        { type: 'step', text },
        { type: 'agent', by: 'worker', event: { type: 'call', name: text, arguments: text } },
        { type: 'agent', by: 'worker', event: { type: 'result', name: text, text, isError: true } },
        { type: 'turn', turn: goalWith(text, 'approved').journal[0] },
      ];
      const lines = events.flatMap((event) => logText(runEventText(event)).split(/[\r\n]/));
      expect(lines.filter((line) => /^[\s\u0085]*::|##\[/.test(line))).toEqual([]);
    },
    1000,
  ));

test.each(['x', '*', '購', '`a`|'])("every report of a huge goal made of %j fits GitHub's limit", (unit) => {
  for (const reason of REASONS) {
    const bodies = reports(unit.repeat(9000), reason, 60);
    expect(Math.max(...bodies.map(({ length }) => length))).toBeLessThan(65_400);
    expect(bodies[0]).toContain('**Next:**');
  }
});

test('a list of names that is cut inside one still shows it as code', () => {
  expect(inline('Failing: `adds_one`, `adds_two_more`.', 30)).toBe('Failing: `adds_one`, `adds_tw…`');
});
