package engine

import (
	"reflect"
	"sync"

	"colieeflow/cache"
)

// A product is a step's output: its record, and its value while that is in memory.
type product struct {
	record *cache.Record
	typ    reflect.Type
	size   int64 // of the value
	// reread, for the output of a Rereader, takes the place of the store.
	reread  func() (any, error)
	loading sync.Mutex

	// The shelf's lock guards the rest.
	value any
	// stored is set once the value can be read back, and retired once no step needs it.
	stored, retired bool
}

// A shelf keeps decoded values in memory for the steps that will read them.
type shelf struct {
	budget int64

	mu    sync.Mutex
	held  int64
	queue []*product // oldest first; may hold some that have been dropped
}

func (s *shelf) put(p *product, value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.value, s.held, s.queue = value, s.held+p.size, append(s.queue, p)
	for s.held > s.budget && len(s.queue) > 1 {
		// One that is not yet stored is dropped as soon as it is.
		s.queue[0].retired = true
		s.drop(s.queue[0])
		s.queue = s.queue[1:]
	}
}

func (s *shelf) drop(p *product) {
	if p.value != nil && p.stored && p.retired {
		p.value, s.held = nil, s.held-p.size
	}
}

func (s *shelf) retire(p *product) {
	if p != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.retired = true
		s.drop(p)
	}
}

func (s *shelf) markStored(p *product) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.stored = true
	s.drop(p)
}

// load returns a product's value, reading it from the store if need be.
func (s *shelf) load(store *cache.Store, p *product) (any, error) {
	p.loading.Lock()
	defer p.loading.Unlock()
	s.mu.Lock()
	value := p.value
	s.mu.Unlock()
	if value != nil {
		return value, nil
	}
	value, err := p.read(store)
	if err == nil {
		s.put(p, value)
	}
	return value, err
}

func (p *product) read(store *cache.Store) (any, error) {
	if p.reread != nil {
		return p.reread()
	}
	data, err := store.Value(p.record)
	if err != nil {
		return nil, err
	}
	return decode(p.typ, data)
}
