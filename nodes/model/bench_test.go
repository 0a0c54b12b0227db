package model_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// BenchmarkThroughput reports the share of the ideal rate that is reached with
// 64 requests at once and 50 ms a reply. The bare loop stores nothing, and shows
// what the machine and the server in this process allow.
func BenchmarkThroughput(b *testing.B) {
	const latency, concurrency, calls = 50 * time.Millisecond, 64, 6400
	fake := &modeltest.Fake{Chat: func(modeltest.Request) string {
		time.Sleep(latency)
		return "Yes"
	}}
	r := fake.Role(b)
	r.Concurrency = concurrency
	measure := func(name string, run func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(b)
			}
			b.ReportMetric(100*float64(time.Duration(b.N)*latency*calls/concurrency)/float64(b.Elapsed()), "%ideal")
		})
	}
	measure("client", func(b *testing.B) {
		_, err := r.Chat(modeltest.Context(b), prompts(numbered(calls)...), model.ChatOptions{})
		must(b, err)
	})
	measure("bare", func(b *testing.B) {
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}
		var wg sync.WaitGroup
		for range concurrency {
			wg.Go(func() {
				for range calls / concurrency {
					resp, err := client.Post(r.URL+"/chat/completions", "application/json", strings.NewReader("{}"))
					if err != nil {
						b.Error(err)
						return
					}
					_, _ = io.Copy(io.Discard, resp.Body)
					resp.Body.Close()
				}
			})
		}
		wg.Wait()
	})
}
