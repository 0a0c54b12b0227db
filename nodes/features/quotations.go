package features

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// Quotations finds the wording that a query shares with each candidate, with or
// without quotation marks, in the group quotation. Wording that several
// candidates have is divided among them.
//
// The columns measure the longest shared stretch (longest); all of them (total);
// the longest that is in quotation marks (quoted), that follows a citation marker
// (after_marker) or leads up to one (before_marker); the longest that the
// candidate does not itself cite or quote (own, own_after_marker); and the wording
// that no higher candidate has (fresh) or no older one (oldest).
type Quotations struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	// Queries holds the whole queries, with their citation markers.
	Queries ir.Docs   `in:"queries"`
	Corpus  ir.Corpus `in:"corpus"`
	// Dates holds the candidates' years. Without it, the column oldest is 0.
	Dates *ir.Docs `in:"dates,optional"`
}

// Distances, in words that are not function words.
const (
	stretchGap   = 12 // the most that may differ inside one shared stretch
	afterMarker  = 35 // at which a stretch counts a third as following a marker
	beforeMarker = 8
	afterCue     = 30 // within which a candidate is taken to speak for another case
	afterQuote   = 5
)

// An echo is a run of three words of the query that a candidate has too.
type echo struct{ inQuery, inDoc uint32 }

// Run implements engine.Node.
func (n Quotations) Run(ctx context.Context) (ir.Features, error) {
	names := named("quotation", "longest", "total", "quoted", "after_marker", "before_marker", "own", "own_after_marker", "fresh", "oldest")
	return pairTable(ctx, n.Ranking, names, readers(n.Corpus), func(r reader, b ir.Block) error {
		pieces, err := piecesOf(n.Queries, "queries", b.Query)
		if err != nil {
			return err
		}
		docs, err := r.candidates(b)
		if err != nil {
			return err
		}
		text := wholeText(pieces)
		words, marks := r.read(text, markers(text))
		_, quotes := r.read(text, openingQuotes(text))
		echoes, holders := findEchoes(words, docs)
		years, firstYear := make([]int, len(docs)), slices.Repeat([]int{math.MaxInt}, len(words))
		for d := 0; d < len(docs) && n.Dates != nil; d++ {
			if date := n.Dates.Pieces(docs[d].ID); date != nil && date[0].Year != 0 {
				years[d] = date[0].Year
				for _, e := range echoes[d] {
					firstYear[e.inQuery] = min(firstYear[e.inQuery], years[d])
				}
			}
		}
		taken := make([]bool, len(words))
		for d, doc := range docs {
			var longest, total, quoted, after, before, own, ownAfter, fresh, oldest float64
			for rest := echoes[d]; len(rest) > 0; {
				first, last, weight, unseen, original := rest[0], rest[0], 0.0, 0.0, 0.0
				for ; len(rest) > 0 && rest[0].inQuery-last.inQuery <= stretchGap; rest = rest[1:] {
					last = rest[0]
					weight += 1 / float64(holders[last.inQuery])
					unseen += flag(!taken[last.inQuery])
					original += flag(firstYear[last.inQuery] == years[d])
					taken[last.inQuery] = true
				}
				following := weight * math.Exp(-since(marks, first.inQuery)/afterMarker)
				isOwn := flag(since(doc.Cues, first.inDoc) > afterCue)
				longest, total, fresh = max(longest, weight), total+weight, max(fresh, unseen)
				quoted = max(quoted, weight*flag(since(quotes, first.inQuery) <= afterQuote))
				after, before = max(after, following), max(before, weight*math.Exp(-until(marks, last.inQuery)/beforeMarker))
				oldest = max(oldest, original*math.Exp(-since(marks, first.inQuery)/(3*afterMarker)))
				own, ownAfter = max(own, weight*isOwn), max(ownAfter, following*isOwn)
			}
			setRow(b.Row(d), tame([]float64{longest, total, quoted, after, before, own, ownAfter, fresh, oldest})...)
		}
		return nil
	})
}

// findEchoes returns each candidate's echoes in the query's order, and how many
// candidates echo each place of the query.
func findEchoes(query []uint32, docs []ir.Stems) (echoes [][]echo, holders []int) {
	const run = 3
	key := func(w []uint32) uint64 {
		return (uint64(w[0])<<42+uint64(w[1])<<21+uint64(w[2]))*scatter | 1
	}
	// Nearly every run of a candidate is missing from the query, and a sieve says so
	// sooner than the table does. A repeated run is a chain of places, from 1.
	var last lex.Table[uint32]
	maybe, earlier := new(sieve), make([]uint32, len(query))
	for i := 0; i+run <= len(query); i++ {
		k := key(query[i:])
		maybe.add(k)
		place, _ := last.Add(k)
		earlier[i], *place = *place, uint32(i+1)
	}
	echoes, holders = make([][]echo, len(docs)), make([]int, len(query))
	lastHolder := make([]int, len(query))
	for d, doc := range docs {
		for j := 0; j+run <= len(doc.Words); j++ {
			k := key(doc.Words[j : j+run])
			if maybe.passes(k) == 0 {
				continue
			}
			for place, _ := last.Get(k); place != 0 && lastHolder[place-1] != d+1; place = earlier[place-1] {
				lastHolder[place-1] = d + 1
				holders[place-1]++
				echoes[d] = append(echoes[d], echo{place - 1, uint32(j)})
			}
		}
		slices.SortFunc(echoes[d], func(a, b echo) int { return int(a.inQuery) - int(b.inQuery) })
	}
	return echoes, holders
}

// since returns the distance back to the last of the places, which are in order.
func since(places []uint32, at uint32) float64 {
	if i, _ := slices.BinarySearch(places, at+1); i > 0 {
		return float64(at - places[i-1])
	}
	return math.Inf(1)
}

// until returns the distance on to the next of the places.
func until(places []uint32, at uint32) float64 {
	if i, _ := slices.BinarySearch(places, at); i < len(places) {
		return float64(places[i] - at)
	}
	return math.Inf(1)
}
