package argue

import (
	"errors"
	"fmt"

	"colieeflow/nodes/ir"
)

// An example is a case with its outcome.
type example struct {
	ir.Tort
	tort     bool
	accepted []bool
}

// examplesOf returns the cases that have labels.
func examplesOf(cases ir.Torts, labels ir.Outcomes) ([]example, error) {
	var examples []example
	for _, c := range cases.Cases {
		if outcome, ok := labels.Find(c.ID); ok {
			accepted, err := outcome.For(c.Claims)
			if err != nil {
				return nil, err
			}
			examples = append(examples, example{c, outcome.Tort, accepted})
		}
	}
	if len(examples) == 0 {
		return nil, errors.New("there is nothing to learn from: the labels hold none of the cases")
	}
	return examples, nil
}

// checkClasses refuses pairs from which a classifier could learn only a constant.
func checkClasses(pairs ir.Pairs) error {
	if n := pairs.Conflicts(); n == 0 || n == len(pairs.Items) {
		return fmt.Errorf("%d of %d pairs conflict: an attack model needs pairs of both kinds", n, len(pairs.Items))
	}
	return nil
}
