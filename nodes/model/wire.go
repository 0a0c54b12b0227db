package model

import (
	"encoding/json"
	"reflect"

	fast "github.com/segmentio/encoding/json"
)

// unmarshalReply is json.Unmarshal, into a zero value, for replies that may be megabytes of vectors.
func unmarshalReply(data []byte, into any) error {
	if fast.Unmarshal(data, into) == nil {
		return nil
	}
	// Only the standard library reads on past a field of another type, as a server's error may have.
	reflect.ValueOf(into).Elem().SetZero()
	return json.Unmarshal(data, into)
}
