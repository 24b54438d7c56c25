import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as a}from"./chunk-ZVABUHQI.js";import"./chunk-AAWV4SE4.js";import"./chunk-6CDAQDZE.js";import"./chunk-N4VRQ76E.js";import"./chunk-LGBOI7FR.js";export{a as oidcFederationProvider};
