import type { OutputRules } from '../ecosystem.ts';
import { captures } from '../test-report.ts';
import { readNodeTest } from './readers/node-test.ts';
import { readPlaywright } from './readers/playwright.ts';
import { readAva, readBun, readJest, readMocha, readVitest } from './readers/summaries.ts';
import { readTap, readTapSummary } from './readers/tap.ts';
import { readTape } from './readers/tape.ts';

export const output: OutputRules = {
  readers: [
    readNodeTest,
    readTap,
    readTapSummary,
    readJest,
    readVitest,
    readMocha,
    readAva,
    readBun,
    readTape,
    readPlaywright,
  ],
  // The line with which pnpm or Turborepo starts a package's script.
  linePrefixes: (text) =>
    [...captures(text, /^(\S+ [\w:-]+)\$ /gm), ...captures(text, /^(\S+): cache (?:miss|bypass|hit), /gm)].map(
      (name) => `${name}: `,
    ),
  missingDependency: {
    pattern: /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)/,
    installer: 'npm install --no-save',
  },
  missingName:
    /(\w+)\)? is not (?:a function|a constructor|defined)|(?:an export named|no exported member|Named export|Cannot find module|Property) '(?:[^']*\/)?([\w$-]+)/,
  staleLock:
    /can only install (?:packages when|with an existing)|ERR_PNPM_OUTDATED_LOCKFILE|lockfile (?:needs to be updated|would have been|had changes)/,
  failureStart: /not ok |✖ failing tests|● (?!Console)|FAIL\b|\d+ failing|1\) .* › /,
  // Stack frames inside the runtime, timings, and npm's echo.
  noise:
    /(?:at )?(?:async )?(?:[\w.<> []+\]? \()?(?:node:|\S*node_modules\/)\S+:\d+:\d+\)?|duration_ms.*|[ℹ#] (?:duration_ms|suites|cancelled 0|skipped 0|todo 0).*|> \S+@\S+ \S+|\(pass\) .*|[✓✔] .*|PASS \S.*/,
  missingScript: /Missing script|Command "\S+" not found|no test specified/,
  missingFile: /Could not find '|Cannot find module '[^']+'(?![\s\S]*Require stack)/,
};
