// Fitbench trains one MLP or one forest for bench/workloads/learners.py. The
// learn nodes train one for each fold, which no peer does.
//
// Its argument is a job, as JSON. It prints the seconds that training took and
// the held-out loss. A table's file holds float32s: the targets, then the rows.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"time"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/mlp"
	"colieeflow/nodes/internal/trees"
)

func main() {
	var job struct {
		Train, Test     string
		Columns, Rounds int
		Loss            loss.Kind
		MLP             *mlp.Options
		Trees           trees.Options
	}
	check(json.Unmarshal([]byte(os.Args[1]), &job))
	train, test := read(job.Train, job.Columns), read(job.Test, job.Columns)
	train.Loss = job.Loss

	var model interface{ Add([]float32, mat.Matrix) }
	var err error
	start := time.Now()
	if job.MLP != nil {
		model, err = mlp.Fit(context.Background(), train, *job.MLP, job.Rounds)
	} else {
		model, err = trees.Fit(context.Background(), train, job.Trees, job.Rounds)
	}
	seconds := time.Since(start).Seconds()
	check(err)
	scores := make([]float32, len(test.Y))
	model.Add(scores, test.X)
	check(json.NewEncoder(os.Stdout).Encode([]float64{seconds, job.Loss.Sum(scores, test.Y) / float64(len(scores))}))
}

func read(path string, columns int) loss.Problem {
	raw, err := os.ReadFile(path)
	check(err)
	values := make([]float32, len(raw)/4)
	_, err = binary.Decode(raw, binary.LittleEndian, values)
	check(err)
	rows := len(values) / (columns + 1)
	return loss.Problem{Y: values[:rows], X: mat.Of(rows, columns, values[rows:])}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
