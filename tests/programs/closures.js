// Spends its time in two named and two anonymous functions. Counted rounds get samples on a busy machine too.
let sink = 0;
function light(rounds) { for (let i = 0; i < rounds; i++) sink = (sink * 31 + i) | 0; }
function heavy(rounds) { for (let i = 0; i < rounds; i++) sink = (sink * 31 + i) | 0; }
const nameless = [
  (rounds) => { for (let i = 0; i < rounds; i++) sink = (sink * 31 + i) | 0; },
  (rounds) => { for (let i = 0; i < rounds; i++) sink = (sink * 31 + i) | 0; },
];
light(2e7);
heavy(8e7);
for (const spin of nameless) spin(2e7);
