params: {p: $q/x, q: $p}
nodes:
  a: {use: test.mix, inputs: c}
  b: {use: test.mix, inputs: a}
  c: {use: test.mix, inputs: b}
  d: {use: test.mix, text: $p}
output: a
