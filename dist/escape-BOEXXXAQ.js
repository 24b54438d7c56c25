import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,d,e,f,g,h,i}from"./chunk-P2PJEDGD.js";import"./chunk-W2D7SD7H.js";import"./chunk-LGBOI7FR.js";export{c as code,e as fenced,i as inertInLogs,b as inline,h as logText,f as plainLine,a as printable,d as quote,g as withOwnIssue};
