package write_test

import (
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/write"
)

func TestTask1And2Submissions(t *testing.T) {
	file, notes := nodetest.Run(t, write.Task1{Selected: nodetest.Ranking(t, "001 003=2 002=1; 004"), Tag: "demo1", Task: 1})
	if file.Name != "task1.demo1" || file.Data != "001 003 demo1\n001 002 demo1\n" || !strings.HasSuffix(notes, ": 004") {
		t.Errorf("got %q, notes %q", file, notes)
	}
	file, _ = nodetest.Run(t, write.Task1{Selected: nodetest.Ranking(t, "001 001/002=1"), Tag: "x", Task: 2})
	if file.Name != "task2.x" || file.Data != "001 002 x\n" {
		t.Errorf("got %q", file)
	}
	if _, err := (write.Task1{Selected: nodetest.Ranking(t, "q é=1"), Tag: "x", Task: 1}).Run(t.Context()); err == nil {
		t.Error("an id outside ASCII was written")
	}
	for _, tag := range []string{"", "my-run", "../x", "thirteen13chr", "x\n"} {
		if (write.Task1{Tag: tag}).Check() == nil {
			t.Errorf("the tag %q was accepted", tag)
		}
	}
}

func TestTRECScoresKeepEveryDigit(t *testing.T) {
	file, _ := nodetest.Run(t, write.TREC{Ranking: nodetest.Ranking(t, "q a=0.30000000000000004 b=-1e-30"), Tag: "t"})
	if file.FileName("best") != "best.trec" || file.Data != "q Q0 a 1 0.30000000000000004 t\nq Q0 b 2 -1e-30 t\n" {
		t.Errorf("got %q", file)
	}
}
