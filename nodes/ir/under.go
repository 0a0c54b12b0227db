package ir

// Under returns the items whose ids are the parent's id, a slash and a name,
// such as the paragraphs of one case. It returns nil when there are none.
func (d Docs) Under(parent string) []Doc {
	start, _ := search(d.Items, parent+"/")
	end, _ := search(d.Items, parent+string('/'+1))
	if start == end {
		return nil
	}
	return d.Items[start:end]
}
