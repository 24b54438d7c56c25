import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function l(n,r){return n.length<=r?n:`${n.slice(0,Math.max(0,r-1)).toWellFormed()}\u2026`}function c(n,r){if(n.length<=r)return n;let e=`
[\u2026 ${n.length-r} characters left out \u2026]
`,o=Math.max(0,r-e.length),t=Math.floor(o/3);return(n.slice(0,t)+e+n.slice(n.length-(o-t))).toWellFormed()}function g(n,r=10){let e=n.length>r?` and ${n.length-r} more`:"";return n.slice(0,r).map(o=>`\`${l(o,200)}\``).join(", ")+e}function s(n,r){return`${n.toLocaleString("en-US")} ${r}${n===1?"":"s"}`}export{l as a,c as b,g as c,s as d};
