import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var{STATE_transcript:t}=process.env;if(t){let{uploadArtifact:o}=await import("./artifact-VBSKA6GK.js"),{logText:a}=await import("./escape-PXT7HZH6.js");await o(t).catch(c=>{console.log(a(`The transcript could not be uploaded: ${String(c)}`))}),process.stdout.write("",()=>process.exit())}
