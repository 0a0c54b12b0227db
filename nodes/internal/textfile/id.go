package textfile

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// ID returns an id without surrounding space or a final ".txt" in any letter
// case. It composes accents, which macOS decomposes in file names, and drops the
// byte order mark that joining two files leaves at the start of a line.
func ID(s string) string {
	s, _ = cutExt(strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF")), ".txt")
	return norm.NFC.String(s)
}

func cutExt(name, ext string) (stem string, ok bool) {
	if n := len(name) - len(ext); n >= 0 && strings.EqualFold(name[n:], ext) {
		return name[:n], true
	}
	return name, false
}

// Some lists the first few names for a message, and counts the rest.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
