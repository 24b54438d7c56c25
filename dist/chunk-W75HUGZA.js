import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as r}from"./chunk-NDOVITKT.js";var l=n=>n.replace(/[^\n]/g," ");function f(n,e,p){let t=r(n.parse(e),e);if(t)return t;let o=p.reduce((a,[d,i])=>a.replace(d,i),e);return o===e?void 0:r(n.parse(o),e)}export{l as a,f as b};
