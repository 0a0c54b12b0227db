package engine

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"colieeflow/cache"
)

// A manifest is a step's cache key: a line for the kind, the program, each
// setting, each thing outside the pipeline and each input. It holds no node
// name, and no path but those in a command's argv.

const (
	programLine = "colieeflow"
	inputPrefix = "input "
)

// Program returns the digest of the running executable, which stands in every
// key for the code of the nodes.
func Program(ctx context.Context) (string, error) {
	path, err := ProgramPath()
	if err != nil {
		return "", err
	}
	return HashPath(ctx, path)
}

// ProgramPath returns a path from which the running executable can be read.
func ProgramPath() (string, error) {
	// On Linux this is still the running program after a rebuild has replaced its file.
	const path = "/proc/self/exe"
	if _, err := os.Stat(path); err != nil {
		return os.Executable()
	}
	return path, nil
}

// MadeBy reports whether the program with a digest made a record.
func MadeBy(r *cache.Record, program string) bool {
	return strings.Contains(r.Manifest, "\n"+programLine+"\t"+program+"\n")
}

// A keyer makes manifests.
type keyer struct {
	program string
	roles   sync.Map
}

func newKeyer(ctx context.Context) (*keyer, error) {
	program, err := Program(ctx)
	return &keyer{program: program}, err
}

// settled returns the part of a manifest that does not depend on the inputs.
func (k *keyer) settled(ctx context.Context, s *Step) ([]byte, error) {
	b := appendLines(make([]byte, 0, 512), []Line{{"kind", s.Kind.Name}, {programLine, k.program}})
	b = appendLines(b, s.key)
	for _, o := range s.outside {
		lines, err := k.identify(ctx, o.value)
		if err != nil {
			return nil, err
		}
		for i := range lines {
			b = appendLines(append(append(b, o.name...), ' '), lines[i:i+1])
		}
	}
	return b, nil
}

func (k *keyer) identify(ctx context.Context, outside any) ([]Line, error) {
	switch v := outside.(type) {
	case Path:
		digest, err := HashPath(ctx, string(v))
		return []Line{{"content", digest}}, err
	case NamedPath:
		digest, err := HashPath(ctx, string(v))
		return []Line{{"content", digest}, {"name", strconv.Quote(filepath.Base(string(v)))}}, err
	case Command:
		// A command may print a path or read the files beside it, so argv counts whole.
		_, contents, err := v.contents(ctx)
		return append([]Line{argvLine(v.Argv)}, contents...), err
	case Role:
		return once(&k.roles, v, func() ([]Line, error) { return v.Identity(ctx) })
	}
	return nil, fmt.Errorf("%T has no identity", outside)
}

// withInputs completes a manifest. A nil record leaves its input's digest out.
func withInputs(b []byte, s *Step, inputs []*cache.Record) string {
	place := 0
	for i, in := range s.Inputs {
		b = append(append(b, inputPrefix...), in.Field.Name...)
		if place++; i == 0 || s.Inputs[i-1].Field != in.Field {
			place = 0
		}
		if in.Field.isList() {
			b = append(strconv.AppendInt(append(b, '['), int64(place), 10), ']')
		}
		if b = append(b, '\t'); inputs[i] != nil {
			// Two types may have the same bytes.
			b = hex.AppendEncode(append(append(b, in.Step.Kind.Output.Name()...), ' '), inputs[i].Digest[:])
		}
		b = append(b, '\n')
	}
	return string(b)
}

// settledPart returns a manifest without its inputs.
func settledPart(manifest string) string {
	if end := strings.Index(manifest, "\n"+inputPrefix); end >= 0 {
		return manifest[:end+1]
	}
	return manifest
}

// changes lists how one manifest differs from an older one.
func changes(old, now string) (reasons []string) {
	before := map[string]string{}
	lines := parseLines(old)
	for _, line := range lines {
		before[line.Name] = line.Value
	}
	for _, line := range parseLines(now) {
		was, had := before[line.Name]
		delete(before, line.Name)
		switch {
		case had && (was == line.Value || line.Value == "" && strings.HasPrefix(line.Name, inputPrefix)):
		case line.Name == "kind":
			return []string{"use: " + was + " -> " + line.Value}
		case line.Name == programLine:
			reasons = append(reasons, "colieeflow itself has changed")
		case !had:
			reasons = append(reasons, line.Name+" is new")
		case endsInDigest(line.Value):
			reasons = append(reasons, line.Name+" changed")
		default:
			reasons = append(reasons, line.Name+": "+was+" -> "+line.Value)
		}
	}
	for _, line := range lines {
		if _, gone := before[line.Name]; gone {
			reasons = append(reasons, line.Name+" is gone")
		}
	}
	return reasons
}

func endsInDigest(value string) bool {
	digest, err := hex.DecodeString(value[strings.LastIndexByte(value, ' ')+1:])
	return err == nil && len(digest) == len(cache.Digest{})
}
