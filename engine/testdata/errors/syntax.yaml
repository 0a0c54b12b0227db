nodes:
  a: {use: test.mix, text: x}
  b: {use: test.mix, text: x
  c: {use: test.mix}
output: a
