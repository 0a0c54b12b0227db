package engine

import "colieeflow/cache"

// A Rereader is a node without inputs whose output is large, and quicker to read
// from its files than from the cache. The cache keeps no copy: the step's manifest
// stands in for the value, and the node runs again when a later step needs it. Any
// change to the files thus reruns those steps, even if the output is the same.
type Rereader interface {
	// OutputSize returns about how many bytes the output will take, or 0 if Run will fail.
	OutputSize() int64
}

// storedForm returns what the cache keeps of an output that encodes as parts.
func (a *attempt) storedForm(parts [][]byte) [][]byte {
	if _, ok := a.step.Config().(Rereader); ok {
		return [][]byte{[]byte(a.manifest)}
	}
	return parts
}

// newProduct returns the product of an attempt, without its value.
func (r *Result) newProduct(a *attempt, record *cache.Record) *product {
	p := &product{record: record, typ: a.step.Kind.Output, size: record.Size}
	if node, ok := a.step.Config().(Rereader); ok {
		p.size, p.reread = node.OutputSize(), func() (any, error) { return r.reread(a) }
	}
	return p
}

func (r *Result) reread(a *attempt) (any, error) {
	value, err := a.step.call(r.ctx, nil)
	if err == nil {
		err = r.checkOutside(a)
	}
	if err == nil {
		_, value, err = encode(a.step.Kind.Output, value)
	}
	if err != nil {
		return nil, &StepError{a.step, err}
	}
	return value, nil
}
