package argue

import "colieeflow/nodes/model"

// Tuning holds the settings for training an encoder together with new layers.
type Tuning struct {
	model.Schedule
	// HeadRate is the peak learning rate of the new layers, which start from nothing.
	HeadRate float64 `param:"head_rate" min:"0" json:"head_rate"`
}
