package model

// A Schedule holds the settings of the worker's training loop. Nodes embed it.
type Schedule struct {
	// Epochs is the most passes over the training examples.
	Epochs int `param:"epochs" min:"1" json:"epochs"`
	// Batch is the number of examples in each update.
	Batch int `param:"batch" min:"1" json:"batch"`
	// LearningRate is AdamW's peak rate. It falls to 0 along a cosine.
	LearningRate float64 `param:"learning_rate" min:"0" json:"learning_rate"`
	// Warmup is the share of the updates over which the rate rises to its peak.
	Warmup float64 `param:"warmup" min:"0" max:"1" json:"warmup"`
	// WeightDecay pulls the trained weights towards 0.
	WeightDecay float64 `param:"weight_decay" min:"0" json:"weight_decay"`
	// Seed fixes the starting weights, the order of the examples and the dropout.
	Seed int `param:"seed" json:"seed"`
}

// Stopping holds the settings of early stopping. Nodes embed it beside Schedule.
type Stopping struct {
	// Checks is how often in an epoch the held-out loss is measured. The weights
	// with the lowest are the ones kept.
	Checks int `param:"checks" min:"1" json:"checks"`
	// Patience ends the training after this many checks without a new lowest
	// loss; with 0 it runs to the end.
	Patience int `param:"patience" min:"0" json:"patience"`
}
