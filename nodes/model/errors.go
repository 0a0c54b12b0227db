package model

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// An ItemError is the failure of one item of a call.
type ItemError struct {
	Index int
	ID    string
	Err   error
}

// ItemErrors lists the items that failed. The others' answers are stored.
type ItemErrors struct {
	Role  string
	Items []ItemError
	Total int
}

func (e *ItemErrors) Error() string {
	const shown = 5
	var b strings.Builder
	fmt.Fprintf(&b, "model %s: %d of %d calls failed, and the answers to the others are kept", e.Role, len(e.Items), e.Total)
	for _, item := range e.Items[:min(shown, len(e.Items))] {
		fmt.Fprintf(&b, "\n  %s: %v", item.ID, item.Err)
	}
	if len(e.Items) > shown {
		fmt.Fprintf(&b, "\n  and %d more", len(e.Items)-shown)
	}
	return b.String()
}

// A faultKind says what can be done about a request that failed.
type faultKind int

const (
	fatal     faultKind = iota // no item can succeed
	badItem                    // an item may be at fault: split the batch to find it
	tooLong                    // as badItem, and a shorter text would do
	tooMany                    // halve the batch, now and from now on
	transient                  // send it again, a few times
	busy                       // the server is loading or overloaded: wait
	down                       // the server does not answer: wait
	retired                    // the server has no such model, or no such route
	noCredit                   // the account must be topped up: stop resumably
)

// refusesItem says that the model is at work, and will not take the request as it is.
func (k faultKind) refusesItem() bool { return k == badItem || k == tooLong || k == tooMany }

// A fault is a failed request.
type fault struct {
	kind    faultKind
	message string
	// status is the HTTP status, or the code in the body where that is one.
	status int
	// after is how long the server asked us to wait.
	after time.Duration
}

func (f *fault) Error() string { return f.message }

func faultf(kind faultKind, format string, args ...any) error {
	return &fault{kind: kind, message: fmt.Sprintf(format, args...)}
}

// faultOf returns the fault in err. Any other error is fatal.
func faultOf(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	return &fault{}
}

func kindOf(err error) faultKind { return faultOf(err).kind }

// excerpt shortens a model's text for a message, and keeps it on one line.
func excerpt(text string) string {
	const most = 400
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
