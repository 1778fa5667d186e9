// Spends its time in two named and two anonymous functions.
function light(until) { while (Date.now() < until); }
function heavy(until) { while (Date.now() < until); }
const nameless = [
  (until) => { while (Date.now() < until); },
  (until) => { while (Date.now() < until); },
];
light(Date.now() + 40);
heavy(Date.now() + 120);
for (const spin of nameless) spin(Date.now() + 40);
