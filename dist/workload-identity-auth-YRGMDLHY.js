import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{z as a}from"./chunk-KL4AWMJP.js";import"./chunk-LGBOI7FR.js";export{a as WorkloadIdentityAuth};
