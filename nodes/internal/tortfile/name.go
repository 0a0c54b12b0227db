package tortfile

import (
	"fmt"
	"regexp"
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9]+$`)

// CheckName checks one part of a submission's file name.
func CheckName(part, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("the %s %q goes into the submission's file name, and must be ASCII letters and digits", part, name)
	}
	return nil
}
