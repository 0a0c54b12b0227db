package tortfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

const namePart = `[A-Za-z0-9]+`

var plainName = regexp.MustCompile(`^` + namePart + `$`)

// CheckName checks one part of a submission's file name.
func CheckName(part, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("the %s %q goes into the submission's file name, and must be ASCII letters and digits", part, name)
	}
	return nil
}

// FileName names the submission that answers a file of cases.
func FileName(cases, team, affiliation, system string) string {
	return fmt.Sprintf("%s_%s_%s_%s.jsonl", stem(cases), team, affiliation, system)
}

// CheckFileName checks that name is one that FileName could give.
func CheckFileName(name, cases string) error {
	if ok, _ := regexp.MatchString(`^`+regexp.QuoteMeta(stem(cases))+`(_`+namePart+`){3}\.jsonl$`, name); !ok {
		return fmt.Errorf("the file must be named %s, with letters and digits for each of the three", FileName(cases, "TEAM", "AFFILIATION", "SYSTEM"))
	}
	return nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
