#!/usr/bin/env node
import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
if(Number.parseInt(process.versions.node,10)<24)console.error(`Goalkeeper needs Node 24 or later, and this is ${process.version}.`),process.exitCode=2;else{process.getBuiltinModule("node:module").enableCompileCache();let{runCommandLine:e}=await import("./main-QZVILZR4.js");await e()}
