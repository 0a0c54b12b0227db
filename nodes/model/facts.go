package model

import (
	"context"
	"errors"

	"colieeflow/cache"
	"colieeflow/engine"
)

// recall returns a fact that was remembered beside the answers, or "".
func recall(ctx context.Context, key cache.Digest) (string, error) {
	stored, err := engine.Store(ctx).Answers([][]byte{key[:]})
	if err != nil {
		return "", err
	}
	return string(stored[0]), nil
}

// remember stores a fact, and returns the first one that was stored under its key.
func remember(ctx context.Context, key cache.Digest, fact string) (string, error) {
	winners, err := engine.Store(ctx).PutAnswers([][]byte{key[:]}, [][]byte{[]byte(fact)})
	if err != nil {
		return "", err
	}
	return string(winners[0]), nil
}

// rememberBeside is remember for a fact that came with answers. An error here
// would drop those before they reach their journal, so a fact that the database
// refuses goes into a journal too, and the answers' own commit reports the fault.
func rememberBeside(ctx context.Context, key cache.Digest, fact string) (string, error) {
	first, err := remember(ctx, key, fact)
	if err == nil {
		return first, nil
	}
	log, journalErr := openJournal(engine.Store(ctx))
	if journalErr != nil || errors.Join(log.write(journalEntry{[][]byte{key[:]}, [][]byte{[]byte(fact)}}), log.close()) != nil {
		return "", err
	}
	return fact, nil
}
