package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/engine/slurm"
)

// ShardWork names the Slurm jobs that RunShard runs.
const ShardWork = "calls"

// A shard is what one task needs to answer its items.
type shard struct {
	Role     string
	Settings []byte
	Identity []engine.Line

	Op                   string
	Options              []byte
	Batch, OutputTokens  int
	WeightsDir, TrainDir string
	// Facts holds what the cache remembers of the role's server.
	Facts journalEntry

	// Texts holds each text once, since a long case stands in hundreds of pairs.
	Texts []string
	Items []shardItem
}

type shardItem struct {
	_           struct{} `cbor:",toarray"`
	ID          string
	Key, Digest cache.Digest
	Tokens      int
	// Form is the type of the value, and Parts its places in Texts.
	Form  itemForm
	Parts [2]int
}

type itemForm int

const (
	textForm itemForm = iota
	pairForm
	promptForm
	jsonForm
)

// write shares the items out and fills the consignment's folder.
func (c *consignment) write(ctx context.Context, indices []int) error {
	base, err := c.describe(ctx)
	if err != nil {
		return err
	}
	// Dealt out by length, the shards take about as long as each other. A server wants a query's pairs together.
	if c.role.Backend != OpenAI {
		slices.SortStableFunc(indices, func(x, y int) int { return cmp.Compare(c.items[y].tokens, c.items[x].tokens) })
	}
	folder := c.array.Folder
	inputs := make([]cache.Digest, max(min(c.array.Shards, len(indices)/c.array.MinItems), 1))
	var keys []cache.Digest
	for task := range inputs {
		s, places := base, map[string]int{}
		for n := task; n < len(indices); n += len(inputs) {
			i := indices[n]
			s.add(c.items[i], c.keys[i], places)
			keys, c.wanted[c.keys[i]] = append(keys, c.keys[i]), i
		}
		data, err := engine.Marshal(s)
		if err != nil {
			return err
		}
		if inputs[task], err = folder.Put(data); err != nil {
			return err
		}
	}
	if err := slurm.WriteMessage(folder.Path(keysFile), keys); err != nil {
		return err
	}
	return folder.SetTasks(inputs)
}

// describe returns a shard with no items, and puts the weights where jobs can read them.
func (c *consignment) describe(ctx context.Context) (s shard, err error) {
	role := *c.role
	role.Revision = cmp.Or(c.identity.commit, role.Revision)
	s = shard{
		Role: role.role, Identity: c.identity.lines,
		Op: c.Name, Options: c.options, Batch: c.Batch, OutputTokens: c.outputTokens, TrainDir: c.trainDir,
	}
	if s.Settings, err = engine.PackSettings(role); err != nil {
		return s, err
	}
	if server, ok := c.backend.(*server); ok {
		key, err := server.servedKey(ctx)
		if err != nil {
			return s, err
		}
		s.Facts.Keys = [][]byte{key[:]}
		s.Facts.Values, err = engine.Store(ctx).Answers(s.Facts.Keys)
		return s, err
	}
	if c.Weights == nil {
		return s, nil
	}
	s.WeightsDir = c.array.Folder.Path("weights-" + c.Weights.digest()[:32])
	return s, c.Weights.place(ctx, s.WeightsDir, func(stored, path string) error {
		if os.Link(stored, path) == nil {
			return nil
		}
		return slurm.Copy(stored, path)
	})
}

func (s *shard) add(it item, key cache.Digest, places map[string]int) {
	place := func(text string) int {
		if _, known := places[text]; !known {
			places[text], s.Texts = len(s.Texts), append(s.Texts, text)
		}
		return places[text]
	}
	packed := shardItem{ID: it.id, Key: key, Digest: it.digest, Tokens: it.tokens}
	switch v := it.value.(type) {
	case textItem:
		packed.Form, packed.Parts[0] = textForm, place(v.Text)
	case pairItem:
		packed.Form, packed.Parts = pairForm, [2]int{place(v.Query), place(v.Document)}
	case promptItem:
		packed.Form, packed.Parts[0] = promptForm, place(string(mustJSON(v)))
	default: // jsonItem has encoded it before
		packed.Form, packed.Parts[0] = jsonForm, place(string(mustJSON(v)))
	}
	s.Items = append(s.Items, packed)
}

func (s *shard) item(packed shardItem) (it item, err error) {
	it = item{id: packed.ID, digest: packed.Digest, tokens: packed.Tokens}
	switch text := s.Texts[packed.Parts[0]]; packed.Form {
	case textForm:
		it.value = textItem{text}
	case pairForm:
		it.value = pairItem{text, s.Texts[packed.Parts[1]]}
	case promptForm:
		it.value, err = fromJSON[promptItem]([]byte(text))
	case jsonForm:
		it.value = json.RawMessage(text)
	}
	return it, err
}

func fromJSON[T any](text []byte) (v T, err error) {
	err = json.Unmarshal(text, &v)
	return v, err
}

// RunShard is the slurm.Handler of ShardWork. It returns the items that failed.
func RunShard(ctx context.Context, t slurm.Task) (_ []byte, err error) {
	var s shard
	if err := engine.Unmarshal(t.Input, &s); err != nil {
		return nil, err
	}
	record, err := openLedger(t, s.Facts)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, record.file.Close()) }()
	ctx, closeStore, err := t.WithStore(ctx, record)
	if err != nil {
		return nil, err
	}
	defer closeStore()
	hub := NewHub(-1)
	defer func() { err = errors.Join(err, hub.Close()) }()
	ctx = WithHub(ctx, hub)
	j, err := s.job(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]int, len(j.items))
	for i := range all {
		all[i] = i
	}
	missing, err := j.lookUp(ctx, all)
	zerolog.Ctx(ctx).Info().Msgf("model %s: %d calls to send, and %d answered on earlier tries", j.role, len(missing), j.done)
	if err == nil && len(missing) > 0 {
		err = j.fetchAlone(ctx, missing)
	}
	if err != nil {
		return nil, err
	}
	failures := map[cache.Digest]string{}
	for i, err := range j.failures {
		failures[j.keys[i]] = err.Error()
	}
	return engine.Marshal(failures)
}

// fetchAlone is fetch, after a wait for any other job on this machine whose server has the same port.
func (j *job) fetchAlone(ctx context.Context, missing []int) error {
	if len(j.role.Start.Argv) > 0 {
		lock := flock.New(filepath.Join(os.TempDir(), "colieeflow-port-"+digestOf(j.role.base()).String()[:16]), flock.SetPermissions(0o644))
		// Without the lock, a clash is still caught when the server starts.
		if locked, _ := lock.TryLockContext(ctx, time.Second); locked {
			defer lock.Close()
			defer j.hub.device(j.role.Device).close()
		}
	}
	return j.fetch(ctx, missing)
}

func (s *shard) job(ctx context.Context) (j *job, err error) {
	role := new(Role)
	role.Defaults(s.Role)
	if err := engine.UnpackSettings(s.Settings, role); err != nil {
		return nil, err
	}
	items, keys := make([]item, len(s.Items)), make([]cache.Digest, len(s.Items))
	for i, packed := range s.Items {
		if items[i], err = s.item(packed); err != nil {
			return nil, err
		}
		keys[i] = packed.Key
	}
	if j, err = role.newJob(ctx, Op{Name: s.Op, Batch: s.Batch}, items); err != nil {
		return nil, err
	}
	if err := engine.SameLines(s.Identity, j.identity.lines); err != nil {
		return nil, err
	}
	j.keys, j.answers, j.total, j.pack = keys, make([]answer, len(items)), len(items), j.packResult
	j.options, j.outputTokens, j.weightsDir, j.trainDir, j.trains = s.Options, s.OutputTokens, s.WeightsDir, s.TrainDir, s.TrainDir != ""
	// A server reads the options that a child is simply handed.
	if role.Backend == OpenAI && s.Op == "chat" {
		j.Options, err = fromJSON[chatOptions](s.Options)
	} else if role.Backend == OpenAI && s.Op == "score" {
		j.Options, err = fromJSON[scoreOptions](s.Options)
	}
	return j, err
}
