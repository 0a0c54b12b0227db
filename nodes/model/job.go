package model

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"colieeflow/cache"
	"colieeflow/engine"
)

// A job is one operation over many items.
type job struct {
	Op
	role     *Role
	identity *identity
	hub      *Hub
	backend  backend
	options  json.RawMessage
	items    []item

	// pack checks a result and returns the payload to store.
	pack func(result) ([]byte, error)
	// inspect, if set, sees a batch's results before they are packed.
	inspect func([]result) error
	// trains says that a child needs folders to write in. They are under trainDir, which is "" until it does.
	trains   bool
	trainDir string
	// placeholder makes up a payload for a dry run. Without it a dry run stops at this step.
	placeholder func(i int) []byte
	// outputTokens is the most that one item may write.
	outputTokens int

	// weightsDir is where a child finds the Weights.
	weightsDir string
	// inFlight ends only when the user stops the run. A request under way is
	// being paid for, so the failure of another does not cancel it.
	inFlight     context.Context
	keys         []cache.Digest
	answers      []answer
	failedInARow atomic.Int64

	mu          sync.Mutex
	failures    map[int]error
	done, total int
}

func (r *Role) newJob(ctx context.Context, op Op, items []item) (*job, error) {
	id, err := r.identity(ctx)
	if err != nil {
		return nil, err
	}
	if op.Weights != nil && len(op.Weights.Files) == 0 {
		op.Weights = nil
	}
	j := &job{Op: op, role: r, identity: id, hub: hubOf(ctx), items: items, inFlight: ctx, options: []byte("{}"), failures: map[int]error{}}
	j.backend = j.hub.backend(r)
	if op.Options != nil {
		if j.options, err = json.Marshal(op.Options); err != nil {
			return nil, err
		}
	}
	if op.Weights != nil && r.Backend == OpenAI {
		return nil, fmt.Errorf("model %s: a server cannot take the weights input: use a local model, or export the merged weights and serve those", r)
	}
	if op.Weights != nil && op.Weights.Base != id.digest.String() {
		return nil, fmt.Errorf("model %s: the weights were trained on another model, or with another dtype, pooling or max_length", r)
	}
	return j, nil
}

// common is the part of a key that all of a job's items share.
func (j *job) common() cache.Digest {
	return digestOf(protocolLabel, j.identity.digest.String(), j.Weights.digest(), j.Name, string(j.options))
}

func (j *job) computeKeys() {
	common := j.common()
	j.keys = make([]cache.Digest, len(j.items))
	var both [2 * sha256.Size]byte
	copy(both[:], common[:])
	for i := range j.items {
		copy(both[sha256.Size:], j.items[i].digest[:])
		j.keys[i] = sha256.Sum256(both[:])
	}
}

// run fills in j.answers: it finds the items that the cache lacks, and has
// fetch send them and store their answers. Items that fail are listed in an
// *ItemErrors, and the others' answers are then in place.
func (j *job) run(ctx context.Context) error {
	if err := ReplayJournals(engine.Store(ctx)); err != nil {
		return err
	}
	j.computeKeys()
	j.answers = make([]answer, len(j.items))
	first := make(map[cache.Digest]int, len(j.items))
	var distinct []int
	for i, key := range j.keys {
		if _, seen := first[key]; !seen {
			first[key], distinct = i, append(distinct, i)
		}
	}
	j.total = len(distinct)
	missing, err := j.lookUp(ctx, distinct)
	switch resources := j.placement(ctx); {
	case err != nil || len(missing) == 0:
	case engine.Dry(ctx):
		err = j.estimate(ctx, missing)
	case resources.Shards > 0:
		err = j.farm(ctx, missing, resources)
	default:
		err = j.fetch(ctx, missing)
	}
	if err != nil {
		return fmt.Errorf("model %s, with %d of %d calls answered: %w", j.role, j.done, j.total, err)
	}
	failed := &ItemErrors{Role: j.role.role, Total: len(j.items)}
	for i, key := range j.keys {
		j.answers[i] = j.answers[first[key]]
		if err := j.failures[first[key]]; err != nil {
			failed.Items = append(failed.Items, ItemError{Index: i, ID: j.items[i].id, Err: err})
		}
	}
	if len(failed.Items) > 0 {
		return failed
	}
	return nil
}

func (j *job) keysOf(indices []int) [][]byte {
	keys := make([][]byte, len(indices))
	for n, i := range indices {
		keys[n] = j.keys[i][:]
	}
	return keys
}

// lookUp takes what answers the cache has, and returns the other items.
func (j *job) lookUp(ctx context.Context, indices []int) (missing []int, err error) {
	stored, err := engine.Store(ctx).Answers(j.keysOf(indices))
	if err != nil {
		return nil, err
	}
	for n, i := range indices {
		if stored[n] == nil {
			missing = append(missing, i)
		} else {
			j.answers[i] = decodeAnswer(stored[n])
		}
	}
	j.hub.count(j.role, func(c *Count) { c.Cached += len(indices) - len(missing) })
	j.advance(ctx, len(indices)-len(missing))
	return missing, nil
}

// An arrival is the good answers of one request, ready to be stored.
type arrival struct {
	indices []int
	journalEntry
}

// accept checks and counts a batch's results. With an error, the job should give up.
func (j *job) accept(batch []int, results []result) (arrival, error) {
	if j.inspect != nil {
		if err := j.inspect(results); err != nil {
			return arrival{}, err
		}
	}
	var good []int
	var values [][]byte
	var giveUp error
	for n, i := range batch {
		a, err := answer{Usage: results[n].Usage}, results[n].failure()
		if err == nil {
			a.payload, err = j.pack(results[n])
		}
		if err != nil {
			if err := j.fail(i, err); err != nil {
				giveUp = err
			}
			continue
		}
		j.failedInARow.Store(0)
		good, values = append(good, i), append(values, a.encode())
		j.hub.count(j.role, func(c *Count) {
			if a.Tokens == 0 {
				a.Tokens, c.Estimated = j.items[i].tokens, true
			}
			c.Sent, c.Tokens, c.OutputTokens = c.Sent+1, c.Tokens+a.Tokens, c.OutputTokens+a.OutputTokens
		})
	}
	return arrival{good, journalEntry{j.keysOf(good), values}}, giveUp
}

// store returns once the answers are durable.
func (j *job) store(ctx context.Context, a arrival) error {
	winners, err := engine.Store(ctx).PutAnswers(a.Keys, a.Values)
	if err != nil {
		return err
	}
	for n, i := range a.indices {
		j.answers[i] = decodeAnswer(winners[n])
	}
	j.advance(ctx, len(a.indices))
	return nil
}

func (j *job) advance(ctx context.Context, n int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.done += n
	engine.Progress(ctx, j.done, j.total)
}

// hopeless is how many items may fail in a row before the fault is taken to be the model's.
const hopeless = 50

// fail records an item's failure. It returns an error when the job should give up.
func (j *job) fail(i int, err error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.failures[i] = err
	if kindOf(err) != tooLong && j.failedInARow.Add(1) >= hopeless {
		return fmt.Errorf("%d calls failed in a row, the last being %s: %w", hopeless, j.items[i].id, err)
	}
	return nil
}

// noteCuts tells the user how much text the model did not read.
func noteCuts(ctx context.Context, what string, answers []answer) {
	var items, cut, read int
	for _, a := range answers {
		if a.Cut > 0 {
			items, cut, read = items+1, cut+a.Cut, read+a.Tokens
		}
	}
	if items == 0 {
		return
	}
	share := ""
	if read > 0 {
		share = fmt.Sprintf(" (%.0f%% of their length)", 100*float64(cut)/float64(cut+read))
	}
	engine.Notef(ctx, "%d of %d %s were cut to fit the model, and lost %d tokens%s", items, len(answers), what, cut, share)
}
