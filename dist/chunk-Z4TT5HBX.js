import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function n({goal:e,before:t}){return e.status!==t?.status||e.origin!==t.origin}export{n as a};
