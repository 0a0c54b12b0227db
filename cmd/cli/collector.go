package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector halves the garbage that Go allows, once a run holds a gigabyte. Such
// a heap is mostly text and numbers, and so cheap to collect.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The cleanup runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(live []metrics.Sample) {
		if metrics.Read(live); live[0].Value.Uint64() > 1<<30 {
			debug.SetGCPercent(50)
		} else {
			paceCollector()
		}
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
