import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var g=/^\s*(?:<tool_call>\s*([\s\S]*?)(?:<\/tool_call>|\n\n|$)|```(?:json)?\n([\s\S]*?)```\s*$|([[{][\s\S]*?)(?:\n\n|$))/,m=/^<tool_call>([\s\S]*)<\/tool_call>\s*$/;function d(n,o){let t=n.slice(n.lastIndexOf(`
<tool_call>`)+1),[,e,r,s]=g.exec(n)??m.exec(t)??[],c=e??r??s,p=({name:l})=>e?typeof l=="string":o.some(i=>i.name===l);if(c===void 0)return[];try{let l=[JSON.parse(c)].flat();return l.every(p)?l.map(({name:i,arguments:a,parameters:f})=>({name:i,arguments:typeof a=="string"?a:JSON.stringify(a??f??{})})):[]}catch{return[]}}function y(n){return`Every reply must be one tool call. If you have no other way to make one, write only one of these:
${n.map(t=>`${u(t)} ${t.description}`).join(`
`)}`}function $(n,o){return`Result of ${n}:
${o}

Your whole reply is the next tool call, starting with <tool_call>.`}function S(n,o){let[t]=[...n.matchAll(/\{\s*["']name["']:\s*["'](\w+)/g)].flatMap(([,e])=>o.filter(({name:r})=>r===e));return t&&`Nothing ran, as that is not a valid call. Reply with only this, filled in as JSON:
${u(t)}`}function u({name:n,parameters:o}){let{properties:t,required:e=[]}=o,r=e.map(s=>`"${s}": "${t[s]?.enum?.join("|")??"..."}"`);return`<tool_call>{"name": "${n}", "arguments": {${r.join(", ")}}}</tool_call>`}export{d as a,y as b,$ as c,S as d};
