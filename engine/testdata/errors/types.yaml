nodes:
  a: {use: test.mix, keep: 1.5, fail: maybe, mood: clam}
  b: {use: test.mix, keep: 0, text: [x], inputs: [a, null]}
  c: {use: test.table, file: absent.txt}
  d: {use: test.mix, inputs: c, keep: }
  e: {use: test.memorise, features: [c, c]}
  f: {use: test.tally, predicted: c, labels: c}
  g: {use: test.tally, predicted: c, labels: c}
output: [a, c]
report: [a, f, g]
