package pipeline

// ReadSettings parses a YAML file of plain settings, in which `$` names no
// param. It returns nil after a fault that hides the rest.
func ReadSettings(path string, ds *Diagnostics) *Value {
	root := readFile(path, ds)
	if root != nil {
		root.Source.literal = true
	}
	return root
}

// Roles returns the entries of the models file as written, or nil without one.
func (f *File) Roles() map[string]*Value { return f.models }
