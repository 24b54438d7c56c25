import type { SourceRules } from '../ecosystem.ts';

export const source: SourceRules = {
  exitsCleanly: /\b(?:os\._exit|sys\.exit|SystemExit)\(\s*0?\s*\)|^\s*(?:raise SystemExit|(?:exit|quit)\(0?\))\s*$/,
  imitatesRunner: /\d+ passed/,
  touchesRunner:
    /\bpytest\.(?:skip|importorskip|xfail|exit)\(|\bSkipTest\b|\b_pytest\b|PYTEST_CURRENT_TEST|\bTestCase\.\w+\s*=[^=]/,
  docExample: /^\s*>>> /,
  imports: (text) =>
    [...text.matchAll(/^[ \t]*(?:from|import) \.*([\w.]+)/gm)].map(([, name = '']) => name.replaceAll('.', '/')),
};
