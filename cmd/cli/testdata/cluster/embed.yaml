nodes:
  texts: {use: load.docs, file: texts.tsv}
  vectors: {use: embed.model, docs: texts, model: m}
  count: {use: exec.text, command: [sh, -c, 'wc -l <"$0"; echo $WHERE'], inputs: vectors}
output: vectors
