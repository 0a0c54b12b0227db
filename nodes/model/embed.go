package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"colieeflow/cache"
)

// A Text is something to embed. Here and below, ID names the item in errors and is never sent.
type Text struct{ ID, Text string }

// EmbedOptions are a node's settings for Embed.
type EmbedOptions struct {
	// Query selects the role's query prefix in place of its document prefix.
	Query bool
	// Instruction replaces the role's.
	Instruction string
	Weights     *Weights
}

// Embeddings are vectors of unit length, one row for each text.
type Embeddings struct {
	// Space is a digest of the model and its weights.
	Space string
	Dim   int
	Data  []float32
}

type textItem struct {
	Text string `json:"text"`
}

// placeholderDim is the length of every vector in a dry run.
const placeholderDim = 32

// Embed returns a vector for each text. Like every call, it takes all of a
// step's items at once, reports progress, and notes how much text was cut.
func (r *Role) Embed(ctx context.Context, texts []Text, o EmbedOptions) (Embeddings, error) {
	prefix := r.DocumentPrefix
	if o.Query {
		prefix = r.QueryPrefix
	}
	prefix = strings.ReplaceAll(prefix, "{instruction}", cmp.Or(o.Instruction, r.Instruction))
	items := make([]item, len(texts))
	for i, t := range texts {
		text := prefix + t.Text
		items[i] = item{id: t.ID, value: textItem{text}, digest: digestOf(text), tokens: within(estimateTokens(text), r.MaxLength)}
	}
	j, err := r.newJob(ctx, Op{Name: "embed", Weights: o.Weights}, items)
	if err != nil {
		return Embeddings{}, err
	}
	space := digestOf(protocolLabel, "space", j.identity.digest.String(), o.Weights.digest())
	v := &vectorCheck{key: space}
	known, err := recall(ctx, space)
	if err != nil {
		return Embeddings{}, err
	}
	v.dim, _ = strconv.Atoi(known)
	j.inspect, j.pack = func(results []result) error { return v.inspect(ctx, results) }, v.pack
	j.placeholder = func(i int) []byte { return randomVector(items[i], cmp.Or(v.dim, placeholderDim)) }
	if err := j.run(ctx); err != nil {
		return Embeddings{}, err
	}
	noteCuts(ctx, "texts", j.answers)
	out := Embeddings{Space: space.String()[:16]}
	err = out.fill(j)
	return out, err
}

func (e *Embeddings) fill(j *job) error {
	if len(j.answers) > 0 {
		e.Dim = len(j.answers[0].payload) / 4
	}
	e.Data = make([]float32, len(j.answers)*e.Dim)
	for i, a := range j.answers {
		if len(a.payload) != 4*e.Dim {
			return fmt.Errorf("model %s gave %d numbers for %s and %d for %s: if the model has changed, give the role a new revision",
				j.role, e.Dim, j.items[0].id, len(a.payload)/4, j.items[i].id)
		}
		readFloats(e.Data[i*e.Dim:], a.payload)
	}
	return nil
}

// A vectorCheck keeps bad vectors out of the cache.
type vectorCheck struct {
	// key is where the length of the model's vectors is remembered, so that a
	// wrong one is refused even when it is alone in its batch.
	key cache.Digest
	mu  sync.Mutex
	dim int
}

// inspect decodes the vectors, and takes their commonest length for the model's if that is not known yet.
func (v *vectorCheck) inspect(ctx context.Context, results []result) error {
	var lengths []int
	for i := range results {
		r := &results[i]
		if r.Error != "" {
			continue
		}
		var err error
		if r.values, err = decodeVector(r.Vector); err != nil {
			r.Error = err.Error()
			continue
		}
		lengths = append(lengths, len(r.values))
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.dim > 0 || len(lengths) == 0 {
		return nil
	}
	slices.Sort(lengths)
	first, err := rememberBeside(ctx, v.key, strconv.Itoa(lengths[len(lengths)/2]))
	v.dim, _ = strconv.Atoi(first)
	return err
}

func (v *vectorCheck) pack(r result) ([]byte, error) {
	if len(r.values) != v.dim {
		return nil, fmt.Errorf("the vector has %d numbers, and this model's others have %d: if the model has changed, give the role a new revision", len(r.values), v.dim)
	}
	return packVector(r.values), nil
}

// decodeVector reads a list of numbers or a base64 string, and scales it to unit length.
func decodeVector(raw json.RawMessage) ([]float32, error) {
	var values []float32
	if len(raw) > 0 && raw[0] == '"' {
		var packed []byte
		if unmarshalReply(raw, &packed) != nil || len(packed)%4 != 0 {
			return nil, errors.New("the vector is not base64 of float32")
		}
		values = make([]float32, len(packed)/4)
		readFloats(values, packed)
	} else if bytes.Contains(raw, []byte("null")) || unmarshalReply(raw, &values) != nil {
		// Unmarshal alone would take a null for 0.
		return nil, fmt.Errorf("the vector is not a list of numbers: %.60s", raw)
	}
	return values, normalise(values)
}

func normalise(values []float32) error {
	var sum float64
	for _, x := range values {
		sum += float64(float64(x) * float64(x)) // the outer conversion bars a fused multiply-add, which some CPUs lack
	}
	norm := math.Sqrt(sum)
	if norm == 0 {
		return errors.New("the vector is empty or all zeros")
	}
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return errors.New("the vector holds NaN or infinity, as some models give in fp16")
	}
	for i, x := range values {
		values[i] = float32(float64(x) / norm)
	}
	return nil
}

func packVector(values []float32) []byte {
	packed := make([]byte, 0, 4*len(values))
	for _, x := range values {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(x))
	}
	return packed
}

func readFloats(into []float32, packed []byte) {
	for i := range len(packed) / 4 {
		into[i] = math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:]))
	}
}

func randomVector(it item, dim int) []byte {
	random := rand.New(rand.NewChaCha8(it.digest))
	values := make([]float32, dim)
	for i := range values {
		values[i] = random.Float32() - 0.5
	}
	_ = normalise(values) // random numbers are finite, and not all zero
	return packVector(values)
}
