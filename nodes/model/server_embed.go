package model

import (
	"context"
	"encoding/json"
	"slices"
)

// specialTokens is room for those that a server puts around a text or a pair.
const specialTokens = 4

func (s *server) embed(ctx context.Context, j *job, items []item) ([]result, error) {
	texts, cuts := make([]string, len(items)), make([]int, len(items))
	for i, it := range items {
		p, err := s.fitText(ctx, it.value.(textItem).Text)
		if err != nil {
			return nil, err
		}
		texts[i], cuts[i] = p.text, p.cut
	}
	return s.shrinkToFit(ctx, cuts, []*string{&texts[0]}, func() ([]result, error) { return s.embedTexts(ctx, j, items, texts) })
}

func (s *server) fitText(ctx context.Context, text string) (piece, error) {
	// A token has at least one byte.
	if budget := max(s.role.MaxLength-specialTokens, 1); s.role.MaxLength > 0 && len(text) > budget {
		return s.fit(ctx, text, budget)
	}
	return piece{text: text}, nil
}

func (s *server) embedTexts(ctx context.Context, j *job, items []item, texts []string) (results []result, err error) {
	p := post{url: s.role.base() + "/embeddings", body: object{"model": s.role.Name, "input": texts}, tokens: tokensOf(items)}
	// On the OpenAI routes of TEI and Ollama a long text is cut without a word.
	dialect := s.description().dialect
	switch dialect {
	case tei:
		p.url, p.body = s.root()+"/embed", object{"inputs": texts, "truncate": false}
	case ollama:
		p.url, p.body["truncate"] = s.root()+"/api/embed", false
	case vLLM, llamaCpp:
		p.body["encoding_format"] = "base64"
	}
	p.read = func(body []byte) (err error) {
		var reply struct {
			Data       []entry
			Usage      usage
			Embeddings []json.RawMessage
			Count      int `json:"prompt_eval_count"`
		}
		var into any = &reply
		if dialect == tei {
			into = &reply.Embeddings
		}
		if err := decode(body, into); err != nil {
			return err
		}
		for _, vector := range reply.Embeddings {
			reply.Data = append(reply.Data, entry{Embedding: vector})
		}
		// Vectors that are not numbered at all stand in the order of the texts.
		if !slices.ContainsFunc(reply.Data, func(e entry) bool { return e.Index != nil }) {
			for i := range reply.Data {
				reply.Data[i].Index = &i
			}
		}
		if results, err = byIndex(reply.Data, len(texts)); err == nil {
			share(reply.Usage.Prompt+reply.Count, items, results)
		}
		return err
	}
	err = s.post(ctx, j, p)
	return results, err
}

func tokensOf(items []item) (tokens int) {
	for _, it := range items {
		tokens += it.tokens
	}
	return tokens
}
