// A workload for Node.js: building, serializing and searching documents. Usage: node documents.js SECONDS
/* eslint-env node */
'use strict';

function grow(depth, seed) {
  if (depth === 0) return {name: `leaf ${seed.toString(36)}`, size: seed % 97};
  return {name: `node ${depth}`, parts: [1, 2, 3].map((n) => grow(depth - 1, (seed * 31 + n) % 1000003))};
}

function names(tree) {
  return (tree.parts || []).reduce((all, part) => all.concat(names(part)), [tree.name]);
}

const end = Date.now() + 1000 * Number(process.argv[2]);
let found = 0;
for (let seed = 1; Date.now() < end; ++seed) {
  found += names(JSON.parse(JSON.stringify(grow(6, seed)))).sort().filter((name) => /f \d[a-m]/.test(name)).length;
}
console.log(found);
