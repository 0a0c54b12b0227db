package ir

// A RunFile is the text of a TREC run. It is named after its node, so that one
// pipeline can write several.
type RunFile struct {
	Text
}

// FileName implements engine.Exporter.
func (RunFile) FileName(node string) string { return node + ".trec" }
