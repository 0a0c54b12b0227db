package text

import (
	"context"
	"strconv"
	"strings"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Dates dates each text by the latest date that it writes out, as in "4 May 1998"
// or "May 4, 1998", and keeps only that date as its text. A text with none is
// undated. The loader takes the largest number that could be a year, which a docket
// or page number can push too late; this errs early, and so is the safer guess for
// the candidates of filter.year.
type Dates struct {
	Docs ir.Docs `in:"docs"`

	// Late keeps the loader's year for a text that writes out a date, which is the
	// safer guess for queries. One that writes none is still undated: its largest
	// year may be only that of an old Act. So is one with DATE_SUPPRESSED, which may
	// hide its latest date.
	Late bool `param:"late"`
}

// Run implements engine.Node.
func (n Dates) Run(ctx context.Context) (ir.Docs, error) {
	ids, starts := n.Docs.Texts()
	dates := make([]ir.Doc, len(ids))
	err := par.For(ctx, len(ids), func(i int) error {
		dates[i].ID = ids[i]
		for _, piece := range n.Docs.Items[starts[i]:starts[i+1]] {
			// A date past the loader's year is a misprint, or the end of a lease.
			if year, date := latestDate(piece.Text, piece.Year); year > dates[i].Year {
				dates[i].Year, dates[i].Text = year, date
			}
		}
		if n.Late && dates[i].Year != 0 {
			dates[i].Year = n.Docs.Items[starts[i]].Year
			if strings.Contains(n.Docs.Whole(ids[i]), "DATE_SUPPRESSED") {
				dates[i] = ir.Doc{ID: ids[i]}
			}
		}
		return nil
	})
	undated := 0
	for _, d := range dates {
		if d.Year == 0 {
			undated++
		}
	}
	if undated > 0 {
		engine.Notef(ctx, "%d of %d texts give no reliable date, and count as undated", undated, len(dates))
	}
	return ir.Docs{Items: dates}, err
}

func latestDate(text string, most int) (year int, date string) {
	for start, end := range lex.Numbers(text) {
		if end-start != 4 {
			continue
		}
		if y, _ := strconv.Atoi(text[start:end]); y > year && y <= most {
			if at, ok := monthBefore(text[:start]); ok {
				year, date = y, text[at:end]
			}
		}
	}
	return year, date
}

// monthBefore finds the month's name that ends a text, but for a day's number.
func monthBefore(text string) (start int, ok bool) {
	const between = " ,\n"
	text = strings.TrimRight(text, between)
	for _, ordinal := range [...]string{"st", "nd", "rd", "th"} {
		if day := strings.TrimSuffix(text, ordinal); day != "" && day[len(day)-1]-'0' < 10 {
			text = day
		}
	}
	if rest := strings.TrimRight(text, "0123456789"); len(text)-len(rest) <= 2 {
		text = strings.TrimRight(rest, between)
	}
	for month := time.January; month <= time.December; month++ {
		if start = len(text) - len(month.String()); start >= 0 && strings.EqualFold(text[start:], month.String()) {
			return start, true
		}
	}
	return 0, false
}
