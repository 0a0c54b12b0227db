param: {x: 1}
params: {depth: 3, first: 1}
splits: {train: {cases: a}, test: {cases: b}}
nodes:
  first:  {use: test.mux}
  second: {use: test.mix, inputs: [frist, second@trian], txet: a}
  third:  {use: test.mix, keep: $dept, text: $split.case}
  fourth: {text: a}
  a.b:    {use: test.mix}
output: [third, fift]
default: {split: test}
runs:
  only: {thrid.keep: 2, depth.k: 1, third.kep: 1, models.solver.url: x}
