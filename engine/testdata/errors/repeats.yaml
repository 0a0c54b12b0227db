nodes:
  a: {use: test.mix, text: x, text: y}
  a: {use: test.mix}
output: a
---
output: b
