package load

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
)

// An npyHeader describes a two-dimensional NumPy array of floats.
type npyHeader struct {
	rows, cols int
	width      int // bytes in a value
	fortran    bool
	big        bool  // big-endian
	start      int64 // of the values in the file
}

var (
	npyType    = regexp.MustCompile(`'descr':\s*'([^']*)'`)
	npyShape   = regexp.MustCompile(`'shape':\s*\(([^)]*)\)`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*True`)
)

// openNPY opens a file and reads its header.
func openNPY(path string) (f *os.File, h npyHeader, err error) {
	if f, err = os.Open(path); err != nil {
		return nil, h, err
	}
	info, err := f.Stat()
	if err == nil {
		h, err = readNPYHeader(f, info.Size())
	}
	if err != nil {
		return nil, h, errors.Join(err, f.Close())
	}
	return f, h, nil
}

// readNPYHeader reads the start of a file of size bytes.
func readNPYHeader(r io.Reader, size int64) (h npyHeader, err error) {
	notNPY := errors.New("this is not a .npy file: write one array with numpy.save")
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:6]) != "\x93NUMPY" {
		return h, notNPY
	}
	end, from := 12+int64(binary.LittleEndian.Uint32(start[8:])), 12
	if start[6] == 1 {
		end, from = 10+int64(binary.LittleEndian.Uint16(start[8:])), 10
	}
	if end < 12 || end > 1<<20 {
		return h, notNPY
	}
	start = append(start, make([]byte, end-12)...)
	if _, err := io.ReadFull(r, start[12:]); err != nil {
		return h, notNPY
	}
	text := string(start[from:])
	h.start = end
	kind, shape := npyType.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if kind == nil || shape == nil {
		return h, errors.New("the array does not hold plain numbers: save it with dtype float32")
	}
	h.fortran, h.big = npyFortran.MatchString(text), strings.HasPrefix(kind[1], ">")
	if h.width = map[string]int{"f2": 2, "f4": 4, "f8": 8}[strings.TrimLeft(kind[1], "<>")]; h.width == 0 {
		return h, fmt.Errorf("the array's dtype is %s: save it as float32", kind[1])
	}
	rows, cols, _ := strings.Cut(strings.ReplaceAll(shape[1], " ", ""), ",")
	h.rows, _ = strconv.Atoi(rows)
	h.cols, _ = strconv.Atoi(strings.TrimSuffix(cols, ","))
	if h.rows <= 0 || h.cols <= 0 {
		return h, fmt.Errorf("the array's shape is (%s): it needs two dimensions, with one vector in each row", shape[1])
	}
	if want := float64(h.rows) * float64(h.cols) * float64(h.width); want != float64(size-end) {
		return h, fmt.Errorf("an array of shape (%s) takes %.0f bytes, but the file holds %d", shape[1], want, size-end)
	}
	return h, nil
}

// notFinite is a row that holds NaN or an infinite value.
type notFinite int

func (notFinite) Error() string { return "a value is not finite" }

// read fills each row of the array in the file, on all cores.
func (h npyHeader) read(ctx context.Context, file io.ReaderAt, row func(int) []float32) error {
	// The file holds rows one after another or, in Fortran order, columns.
	runs, length := h.rows, h.cols
	if h.fortran {
		runs, length = h.cols, h.rows
	}
	size := length * h.width
	together := max(1, 256<<10/size)
	return par.With(ctx, (runs+together-1)/together, func() []byte { return make([]byte, together*size) }, func(raw []byte, block int) error {
		first := block * together
		raw = raw[:min(together, runs-first)*size]
		if _, err := file.ReadAt(raw, h.start+int64(first)*int64(size)); err != nil {
			return err
		}
		var column []float32
		if h.fortran {
			column = make([]float32, h.rows)
		}
		for i := first; len(raw) > 0; i, raw = i+1, raw[size:] {
			if !h.fortran {
				if h.decode(row(i), raw[:size]) >= 0 {
					return notFinite(i)
				}
				continue
			}
			if bad := h.decode(column, raw[:size]); bad >= 0 {
				return notFinite(bad)
			}
			for r, x := range column {
				row(r)[i] = x
			}
		}
		return nil
	})
}

// decode fills values from raw, and returns the first that is not finite, or -1.
func (h npyHeader) decode(values []float32, raw []byte) int {
	if h.big {
		for value := range slices.Chunk(raw, h.width) {
			slices.Reverse(value)
		}
	}
	switch h.width {
	case 4: // every processor that this is built for is little-endian
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(raw)), raw)
	case 2:
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	default:
		for i := range values {
			values[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	}
	if mat.Dot(values, values) <= math.MaxFloat32 {
		return -1
	}
	return slices.IndexFunc(values, func(x float32) bool { return !(x >= -math.MaxFloat32 && x <= math.MaxFloat32) })
}
