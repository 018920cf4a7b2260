// One long-lived `stfilters annotate` behind an async function. Run: node annotator.mjs
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const child = spawn("stfilters", ["annotate", "--format", "jsonl"], { stdio: ["pipe", "pipe", "inherit"] });

// Each line in gives exactly one line out, in order, so a queue pairs answers with questions.
const waiting = [];
let failure = null;
const fail = (error) => {
  failure ??= error;
  for (const { reject } of waiting.splice(0)) reject(failure);
};
createInterface({ input: child.stdout }).on("line", (line) => waiting.shift().resolve(JSON.parse(line)));
child.on("error", fail);
child.stdin.on("error", fail);
child.on("close", (status, signal) => fail(new Error(`stfilters ended with ${signal ?? status}`)));

function annotate(post) {
  return new Promise((resolve, reject) => {
    if (failure) return reject(failure);
    waiting.push({ resolve, reject });
    child.stdin.write(JSON.stringify(post) + "\n");
  });
}

// Offsets count code points. String.slice counts UTF-16 units, and is off by one after each emoji.
const covered = (text, span) => Array.from(text).slice(span.start, span.end).join("");

for (const text of ["😱😱 Earthquake in Sheffield", "🌊 Floods in São Paulo"]) {
  const record = await annotate({ text, lang: "en" });
  if (record.error) throw new Error(record.error);
  for (const span of record.spans.filter((span) => span.label === "LOCATION")) {
    console.log(covered(record.text, span), span.place?.country);
  }
}
child.stdin.end();
