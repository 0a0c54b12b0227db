package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyALargeHeapIsCollectedMoreOften(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	collect := func() uint64 {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(percent)
		return percent[0].Value.Uint64()
	}
	paceCollector()
	if percent := collect(); percent != 100 {
		t.Fatalf("a small heap gets %d%%", percent)
	}
	untouched := make([]byte, 1<<30)
	defer runtime.KeepAlive(untouched)
	for tries := 0; collect() != 50; tries++ {
		if tries == 1000 {
			t.Fatal("a large heap is paced as a small one")
		}
	}
}
