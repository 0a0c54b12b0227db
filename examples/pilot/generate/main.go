// Command generate writes a folder of invented Pilot data.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"colieeflow/examples/pilot/invent"
)

func main() {
	dir := flag.String("out", "", "the folder to write")
	train := flag.Int("train", 160, "training cases")
	test := flag.Int("test", 40, "test cases")
	pairs := flag.Int("pairs", 300, "argument pairs")
	filler := flag.Int("filler", 0, "neutral sentences to add to each text")
	seed := flag.Uint64("seed", 1, "the seed")
	flag.Parse()
	if *dir == "" || min(*train, *test, *pairs) < 0 {
		flag.Usage()
		os.Exit(2)
	}
	g := invent.New(*seed)
	g.Filler = *filler
	if err := generate(g, *dir, *train, *test, *pairs); err != nil {
		log.Fatal(err)
	}
}

func generate(g *invent.Inventor, dir string, train, test, pairs int) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	training, testing := g.Cases(train), g.Cases(test)
	for name, cases := range map[string][]invent.Case{"train.jsonl": training, "test.jsonl": testing, "labels.jsonl": testing} {
		var b bytes.Buffer
		if err := invent.Write(&b, cases, name != "test.jsonl"); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), b.Bytes(), 0o644); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "pairs.tsv"), table(g, pairs), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "test_pairs.tsv"), table(g, pairs/5), 0o644)
}

// table returns n argument pairs, of which every other one conflicts.
func table(g *invent.Inventor, n int) []byte {
	rows := []byte("t1\tt2\ttype\n")
	for i := range n {
		a, b := g.Pair(i%2 == 1)
		rows = fmt.Appendf(rows, "%s\t%s\t%d\n", a, b, i%2)
	}
	return rows
}
