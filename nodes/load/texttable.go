package load

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// The names that common toolkits give to the two columns, best first.
var (
	idColumns   = []string{"id", "_id", "docno", "doc_id", "docid", "qid", "query_id", "query-id"}
	textColumns = []string{"text", "contents", "body", "query"}
)

// A textRecord is one row of a file of texts, by lower-case column name.
type textRecord struct {
	line   int
	fields map[string]string
}

// readTextTable reads a file of texts, as JSON Lines or as TSV.
func readTextTable(ctx context.Context, path string) ([]ir.Doc, error) {
	text, err := textfile.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	return parseTextTable(path, text)
}

func parseTextTable(path, text string) ([]ir.Doc, error) {
	split := tsvRecords
	if startsWith(text, "{") {
		split = jsonRecords
	}
	records, err := split(path, text)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, engine.BadInput(path, 0, "the file holds no texts")
	}
	items, seen := make([]ir.Doc, len(records)), map[string]int{}
	for i, r := range records {
		if items[i], err = r.doc(); err != nil {
			return nil, engine.BadInput(path, r.line, "%w", err)
		}
		if first, ok := seen[items[i].ID]; ok {
			return nil, engine.BadInput(path, r.line, "the id %s is already used on line %d", items[i].ID, first)
		}
		seen[items[i].ID] = r.line
	}
	return items, nil
}

func startsWith(text, prefix string) bool { return strings.HasPrefix(strings.TrimSpace(text), prefix) }

func (r textRecord) first(columns []string) (string, bool) {
	for _, name := range columns {
		if value, ok := r.fields[name]; ok {
			return value, true
		}
	}
	return "", false
}

func (r textRecord) doc() (ir.Doc, error) {
	id, _ := r.first(idColumns)
	text, hasText := r.first(textColumns)
	d := ir.Doc{ID: textfile.ID(id), Text: text, Group: strings.TrimSpace(r.fields["group"])}
	if d.ID == "" {
		return d, errors.New(`the "id" is missing or empty`)
	}
	if !hasText {
		return d, errors.New(`there is no "text", only ` + textfile.Some(slices.Sorted(maps.Keys(r.fields))))
	}
	if title := r.fields["title"]; title != "" {
		d.Text = title + "\n" + text
	}
	if year := strings.TrimSpace(r.fields["year"]); year != "" {
		var ok bool
		if d.Year, ok = wholeNumber(year); !ok || d.Year < 0 {
			return d, errors.New("the year " + strconv.Quote(year) + " is not a whole number")
		}
	}
	return d, nil
}

// A jsonScalar is a JSON string or number. Any other value leaves it unset.
type jsonScalar struct {
	text string
	set  bool
}

func (s *jsonScalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		s.set = true
		return json.Unmarshal(data, &s.text)
	}
	if data[0] == '-' || data[0]-'0' < 10 {
		s.text, s.set = string(data), true
	}
	return nil
}

func jsonRecords(path, text string) ([]textRecord, error) {
	var records []textRecord
	for n, line := range textfile.Lines(text) {
		if strings.TrimSpace(line) == "{" {
			return nil, engine.BadInput(path, n, "the object runs over several lines: JSON Lines needs one whole object a line")
		}
		var object map[string]jsonScalar
		if err := textfile.JSON(path, n, line, &object); err != nil {
			return nil, err
		}
		r := textRecord{n, map[string]string{}}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if value := object[key]; value.set {
				r.fields[strings.ToLower(key)] = value.text
			}
		}
		records = append(records, r)
	}
	return records, nil
}

func tsvRecords(path, text string) ([]textRecord, error) {
	if startsWith(text, "[") {
		return nil, engine.BadInput(path, 0, "the file is one JSON list: write one object a line, with no brackets around them")
	}
	var (
		records []textRecord
		header  []string
		named   bool
	)
	for i, row := range tsvRows(text) {
		if len(row.cells) == 1 {
			return nil, engine.BadInput(path, row.line, "the line has no tab, and starts %.30q: each line is an id, a tab and a text, or else a JSON object", row.cells[0])
		}
		if i == 0 {
			if header, named = asHeader(row.cells); named {
				continue
			}
		}
		// Taken for an id, a title or a text would become a document of its own.
		if id := strings.TrimSpace(row.cells[0]); !named && strings.Contains(id, " ") {
			return nil, engine.BadInput(path, row.line, `the id %.30q has a space: put the ids first, or start the file with a row that names the columns "id" and "text"`, id)
		}
		r := textRecord{row.line, map[string]string{}}
		for j, cell := range row.cells {
			if j < len(header) {
				r.fields[header[j]] = cell
			} else if strings.TrimSpace(cell) != "" {
				return nil, engine.BadInput(path, row.line, "the line has more columns than %s: remove the tab from its text, or start the file with a row that names every column",
					strings.Join(header, ", "))
			}
		}
		records = append(records, r)
	}
	return records, nil
}

// asHeader returns the names of the columns, and whether the first row gave them.
func asHeader(first []string) (names []string, named bool) {
	if placesOf(first, [][]string{idColumns}) == nil {
		return []string{"id", "text"}, false
	}
	for _, cell := range first {
		names = append(names, strings.ToLower(strings.TrimSpace(cell)))
	}
	return names, true
}
