import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as a}from"./chunk-JWEVNRBK.js";import"./chunk-AAWV4SE4.js";import"./chunk-TSBFFEAR.js";import"./chunk-N4VRQ76E.js";import"./chunk-LGBOI7FR.js";export{a as oidcFederationProvider};
