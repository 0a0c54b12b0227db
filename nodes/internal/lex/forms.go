package lex

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// forms remembers every word that the process has stemmed, since stemming takes
// a hundred times as long as a look-up and every step meets the same words.
var forms [64]struct {
	sync.Mutex
	stems Table[uint64]
}

// form returns the term for a word, given with its hash, or 0 for a stop word.
func (o Options) form(h uint64, word string) uint64 {
	if o.Stop {
		if _, ok := stopSet().Get(h); ok {
			return 0
		}
	}
	if !o.Stem || word[0] <= '9' {
		return h
	}
	shard := &forms[h>>1%uint64(len(forms))]
	shard.Lock()
	defer shard.Unlock()
	stem, added := shard.stems.Add(h)
	if added {
		env := snowballstem.NewEnv(strings.ToLower(word))
		english.Stem(env)
		*stem = hashWord(env.Current())
	}
	return *stem
}

var stopSet = sync.OnceValue(func() *Table[struct{}] {
	set := new(Table[struct{}])
	for word := range strings.FieldsSeq(stopWords) {
		set.Add(hashWord(word))
	}
	return set
})

const stopWords = `a about above after again against all also am an and any are as at be because been before being below
between both but by can could did do does doing down during each few for from further had has have having he her here
hers him his how i if in into is it its itself may me more most must my no nor not of off on once only or other our out
over own s same shall she should so some such than that the their them then there these they this those through to too
under until up upon us very was we were what when where whether which while who whom why will with would you your`
