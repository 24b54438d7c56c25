import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-C67LTUZW.js";import"./chunk-AAWV4SE4.js";import"./chunk-TSBFFEAR.js";import"./chunk-N4VRQ76E.js";import"./chunk-LGBOI7FR.js";export{a as TokenCache};
