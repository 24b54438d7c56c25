import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,d,e,f,g,h,i}from"./chunk-OQYATC35.js";import"./chunk-ZY7VVEPT.js";import"./chunk-LGBOI7FR.js";export{c as code,e as fenced,i as inertInLogs,b as inline,h as logText,f as plainLine,a as printable,d as quote,g as withOwnIssue};
