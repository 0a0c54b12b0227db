package model

// Ollama's OpenAI routes cut a long prompt without a word, drop top_k, min_p and
// some log-probabilities, and cannot set the window. Its own routes do better.

// ollamaPost turns a request for the chat or the completions route into one for
// Ollama's own, whose reply it reads into c.
func (s *server) ollamaPost(p post, c *completion) post {
	options := object{}
	body := object{"model": p.body["model"], "stream": false, "truncate": false, "shift": false, "options": options}
	for ours, theirs := range map[string]string{
		"temperature": "temperature", "top_p": "top_p", "top_k": "top_k", "min_p": "min_p", "seed": "seed", "max_tokens": "num_predict",
	} {
		if value, ok := p.body[ours]; ok {
			options[theirs] = value
		}
	}
	if s.role.MaxLength > 0 {
		options["num_ctx"] = s.role.MaxLength
	}
	if p.body["logprobs"] != nil {
		body["logprobs"], body["top_logprobs"] = true, topTokens
	}
	if format, ok := p.body["response_format"].(object); ok {
		body["format"] = format["json_schema"].(object)["schema"]
	}
	if prompt, ok := p.body["prompt"]; ok {
		p.url, body["prompt"], body["raw"] = s.root()+"/api/generate", prompt, true
	} else {
		p.url, body["messages"] = s.root()+"/api/chat", p.body["messages"]
		switch effort := s.role.ReasoningEffort; {
		case effort == "none":
			body["think"] = false
		case effort != "":
			body["think"] = effort
		case s.role.Thinking != nil:
			body["think"] = *s.role.Thinking
		}
	}
	p.body, p.read = body, c.readOllama
	return p
}

func (c *completion) readOllama(body []byte) error {
	var reply struct {
		Model    string
		Message  struct{ Content, Thinking string }
		Done     bool
		Finish   string `json:"done_reason"`
		Read     int    `json:"prompt_eval_count"`
		Written  int    `json:"eval_count"`
		Logprobs []position
	}
	if err := decode(body, &reply); err != nil {
		return err
	}
	if !reply.Done {
		return faultf(transient, "the server gave up on the reply: %s", excerpt(string(body)))
	}
	only := choice{Finish: reply.Finish, Logprobs: &logprobs{Content: reply.Logprobs}}
	only.Message.Content, only.Message.Reasoning = content(reply.Message.Content), reply.Message.Thinking
	*c = completion{Model: reply.Model, Usage: usage{Prompt: reply.Read, Completion: reply.Written}, Choices: []choice{only}}
	return nil
}
