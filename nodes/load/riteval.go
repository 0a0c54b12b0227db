package load

import (
	"context"
	"errors"
	"fmt"

	"colieeflow/engine"
	"colieeflow/nodes/internal/statute"
)

// Riteval chooses among the files of a folder of Task 3 or Task 4 questions.
type Riteval struct {
	// Language picks the riteval_*_en.xml or the riteval_*_jp.xml files. With
	// auto, the folder must hold only one of the two.
	Language string `param:"language" enum:"auto,en,jp"`
	// Year keeps only the file of one year, such as R02.
	Year string `param:"year"`
	// Before keeps only the files of the years before this one.
	Before string `param:"before"`
}

var anyRiteval = Riteval{Language: "auto"}

// Check implements engine.Checker.
func (r Riteval) Check() error {
	if r.Before != "" && statute.CalendarYear(r.Before) == 0 {
		return fmt.Errorf("before is %q, not a year such as H30, R01 or 2019", r.Before)
	}
	if r.Before != "" && r.Year != "" {
		return errors.New("set year or before, not both")
	}
	return nil
}

func (r Riteval) pairs(ctx context.Context, path engine.NamedPath) ([]statute.Pair, error) {
	return statute.ReadPairs(ctx, string(path), statute.Choice(r))
}
