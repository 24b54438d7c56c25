import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-6CJSBWUK.js";import"./chunk-LGBOI7FR.js";export{a as uploadArtifact};
