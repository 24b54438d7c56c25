import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function o(){return Math.floor(Date.now()/1e3)}export{o as a};
