#!/usr/bin/env node
const OLDEST_NODE = 24;

// The rest does not even parse on an older Node, so it is loaded only after this.
if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.error(`Goalkeeper needs Node ${OLDEST_NODE} or later, and this is ${process.version}.`);
  process.exitCode = 2;
} else {
  process.getBuiltinModule('node:module').enableCompileCache();
  const { runCommandLine } = await import('./main.ts');
  await runCommandLine();
}
