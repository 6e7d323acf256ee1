// Spends three quarters of its time in one function, and the rest in another, as split.c does.
const PART = 3000000;

function three_parts(x) {
    for (let i = 0; i < 3 * PART; i++) x = Math.imul(x, x | 3);
    return x;
}

function one_part(x) {
    for (let i = 0; i < PART; i++) x = Math.imul(x, x | 3);
    return x;
}

function update(x) {
    return one_part(three_parts(x) | 1) | 1;
}

let state = 3;
for (let round = 0; round < 30; round++) state = update(state);
console.log(process.pid);
