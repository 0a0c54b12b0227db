package statute

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"colieeflow/engine"
)

// The limits on an XML tree. e-Gov's Civil Code is 15 deep and has under 100,000 tags and texts.
const (
	maxDepth  = 100
	maxTokens = 2_000_000
)

// An element is a node of an XML tree. A run of text is a node without a name.
type element struct {
	name     string // in lower case
	line     int
	text     string
	attrs    []xml.Attr
	children []*element
}

func isXML(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "<") }

// parseXML returns a nameless element that holds the document's root.
func parseXML(file, text string) (*element, error) {
	d := xml.NewDecoder(strings.NewReader(text))
	d.Entity = xml.HTMLEntity
	// The text is already decoded, whatever its declaration says.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	open := []*element{{}}
	for tokens := 0; ; tokens++ {
		line, _ := d.InputPos()
		if tokens > maxTokens {
			return nil, engine.BadInput(file, line, "the XML has more than %d tags and texts", maxTokens)
		}
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, engine.BadInput(file, syntax.Line, "broken XML: %s", syntax.Msg)
		}
		if err != nil {
			return nil, engine.BadInput(file, line, "broken XML: %w", err)
		}
		parent := open[len(open)-1]
		switch t := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, engine.BadInput(file, line, "XML elements nest more than %d deep", maxDepth)
			}
			e := &element{name: strings.ToLower(t.Name.Local), line: line, attrs: t.Attr}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.children = append(parent.children, &element{line: line, text: string(t)})
		}
	}
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// all returns the outermost descendants with the name.
func (e *element) all(name string) []*element {
	var found []*element
	for _, c := range e.children {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.all(name)...)
		}
	}
	return found
}

// content returns the text under the element, without ruby readings.
func (e *element) content() string {
	var b strings.Builder
	e.writeContent(&b)
	return b.String()
}

func (e *element) writeContent(b *strings.Builder) {
	if e.name == "rt" {
		return
	}
	b.WriteString(e.text)
	for _, c := range e.children {
		c.writeContent(b)
	}
}

// textOf returns the tidied text of the descendants with the name.
func (e *element) textOf(name string) string {
	var parts []string
	for _, c := range e.all(name) {
		parts = append(parts, c.content())
	}
	return tidy(strings.Join(parts, "\n"))
}

// tidy drops blank lines and the space around the others, so that indentation
// does not change a text.
func tidy(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
