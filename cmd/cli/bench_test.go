package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"colieeflow/nodes/model/modeltest"
)

// paperDims gives the length of each embedder's vectors in paper.yaml, and 0 for the other roles.
var paperDims = map[string]int{
	"embed_a": 4096, "embed_b": 4096, "embed_count": 1024, "embed_features": 1024, "embed_statutes": 4096, "embed_examples": 1024,
	"propositions": 0, "rerank_a": 0, "rerank_b": 0, "rerank_pairs": 0, "verify_a": 0, "verify_b": 0, "reason_b": 0, "router": 0, "solver": 0,
}

// instantServer answers at once, as vLLM would if its models took no time.
func instantServer(b *testing.B) string {
	noise, random := make([]byte, 0, 1<<22), rand.New(rand.NewPCG(1, 2))
	for len(noise) < cap(noise) {
		noise, _ = binary.Append(noise, binary.LittleEndian, float32(2+random.NormFloat64()))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": [{"id": "fake", "owned_by": "vllm"}]}`)
	})
	mux.HandleFunc("/v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request modeltest.Request
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			return
		}
		var data []map[string]any
		for i, text := range request.Input {
			size := 4 * paperDims[request.Model]
			start := int(xxhash.Sum64String(text)%uint64(len(noise)-size)) &^ 3
			data = append(data, map[string]any{"index": i, "embedding": noise[start : start+size]})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data}) // the client reports a broken reply
	})
	thought := strings.Repeat("The articles must be read together, and the exception is narrow. ", 60)
	mux.Handle("/", &modeltest.Fake{
		Score: func(query, document string) float64 { return float64(len(query)*len(document)%1009) / 1009 },
		Chat: func(r modeltest.Request) string {
			text := r.Text()
			if r.Model == "propositions" {
				return text[len(text)*3/4:]
			}
			return "<think>" + thought + "</think>Final answer: " + []string{"Yes", "No"}[len(text)%2]
		},
	})
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	return server.URL + "/v1"
}

// BenchmarkPaperRuns times all that the paper's runs do besides their models' own work, from a cold cache.
// COLIEEFLOW_LARGE is the folder in which bench/survey.py has made its large inputs.
func BenchmarkPaperRuns(b *testing.B) {
	large := os.Getenv("COLIEEFLOW_LARGE")
	if large == "" {
		b.Skip("set COLIEEFLOW_LARGE")
	}
	url, roles := instantServer(b), ""
	for role := range paperDims {
		roles += fmt.Sprintf("%s: {backend: openai, name: %[1]s, url: %q, probe: false}\n", role, url)
	}
	models := filepath.Join(b.TempDir(), "models.yaml")
	if err := os.WriteFile(models, []byte(roles), 0o600); err != nil {
		b.Fatal(err)
	}
	// No server reads attention or trains the Pilot's encoder.
	for _, task := range []struct{ name, data, runs string }{
		{"task1", "task1-2400-600", "run1,run2,run3"},
		{"task2", "paragraphs", "run1,run2,run3"},
		{"task3", "statutes", "run2,run3"},
		{"task4", "statutes", "run1,run2,run3"},
	} {
		b.Run(task.name, func(b *testing.B) {
			for b.Loop() {
				timeRun(b, "../../pipelines/"+task.name+".yaml", "--run", task.runs, "--models", models,
					"--set", "data="+filepath.Join(large, task.data), "--cache", b.TempDir(), "--out", b.TempDir())
			}
		})
	}
}

// timeRun reports a command's processor time and calls, and logs the steps that took a while.
func timeRun(b *testing.B, args ...string) {
	var log bytes.Buffer
	command := exec.Command("colieeflow", append([]string{"run", "--json"}, args...)...)
	command.Stderr = &log
	printed, err := command.Output()
	var report struct {
		Calls struct{ Sent int } `json:"model_calls"`
		Steps []struct {
			Node, Kind string
			Seconds    float64
		}
	}
	if err != nil || json.Unmarshal(printed, &report) != nil {
		b.Fatalf("%v\n%s", err, &log)
	}
	b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "CPU-s")
	b.ReportMetric(float64(report.Calls.Sent), "calls")
	for _, step := range report.Steps {
		if step.Seconds > 0.2 {
			b.Logf("%6.1f s  %s (%s)", step.Seconds, step.Node, step.Kind)
		}
	}
}
