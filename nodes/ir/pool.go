package ir

import (
	"fmt"
	"io"
	"slices"
)

// Candidates says which documents each query may return: a Pool or a Ranking.
type Candidates interface {
	// Mask sets allowed[i] to whether the query may return docs[i], where docs
	// is sorted. It reports whether it knows the query.
	Mask(query string, docs []string, allowed []bool) bool
}

// Pool holds the candidates that the filters leave to each query.
type Pool struct {
	Docs []string
	Rows []PoolRow
}

// A PoolRow is one query's candidates, as one bit for each of the pool's Docs.
type PoolRow struct {
	Query string
	Bits  []byte
}

func (r PoolRow) id() string { return r.Query }

// NewPoolRow makes the row that allows each document whose flag is set.
func NewPoolRow(query string, allowed []bool) PoolRow {
	bits := make([]byte, (len(allowed)+7)/8)
	for i, ok := range allowed {
		if ok {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return PoolRow{Query: query, Bits: bits}
}

// Has reports whether the pool's i-th document is a candidate.
func (r PoolRow) Has(i int) bool { return r.Bits[i/8]>>(i%8)&1 != 0 }

// Mask implements Candidates.
func (p Pool) Mask(query string, docs []string, allowed []bool) bool {
	clear(allowed)
	row, ok := find(p.Rows, query)
	for i, j := 0, 0; ok && i < len(docs) && j < len(p.Docs); {
		switch {
		case docs[i] == p.Docs[j]:
			allowed[i] = row.Has(j)
			i, j = i+1, j+1
		case docs[i] < p.Docs[j]:
			i++
		default:
			j++
		}
	}
	return ok
}

// Mask implements Candidates.
func (r Ranking) Mask(query string, docs []string, allowed []bool) bool {
	clear(allowed)
	list, ok := r.Find(query)
	for _, h := range list.Hits {
		if i, found := slices.BinarySearch(docs, h.ID); found {
			allowed[i] = true
		}
	}
	return ok
}

// Keep implements engine.Keyed.
func (p Pool) Keep(keep func(string) bool) Pool { return Pool{Docs: p.Docs, Rows: kept(p.Rows, keep)} }

// Join implements engine.PerQuery. Both pools are over the same documents.
func (p Pool) Join(other Pool) Pool { return Pool{Docs: p.Docs, Rows: joined(p.Rows, other.Rows)} }

func (p Pool) members(row PoolRow) []string {
	ids := []string{}
	for i, id := range p.Docs {
		if row.Has(i) {
			ids = append(ids, id)
		}
	}
	return ids
}

// FileName implements engine.Exporter.
func (Pool) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each query.
func (p Pool) Export(w io.Writer) error {
	for _, row := range p.Rows {
		if err := jsonLines(w, []Gold{{Query: row.Query, Docs: p.members(row)}}); err != nil {
			return err
		}
	}
	return nil
}

// Show prints how many candidates each query has.
func (p Pool) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries, %d documents\n", len(p.Rows), len(p.Docs))
	for _, row := range p.Rows {
		fmt.Fprintf(w, "%s  %d candidates\n", row.Query, len(p.members(row)))
	}
	return nil
}
