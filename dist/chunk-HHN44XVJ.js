import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function n({goal:t,before:e}){return t.status!==e?.status||t.origin!==e.origin}export{n as a};
