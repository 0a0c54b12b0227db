package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

func npyFile(descr, fortran, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	file, _ := binary.Append(append([]byte("\x93NUMPY\x01\x00"), append([]byte{byte(len(header)), 0}, header...)...), order, values)
	return string(file)
}

func loadVectors(t *testing.T, array, ids string) (ir.Vectors, error) {
	dir := t.TempDir()
	n := Vectors{File: engine.Path(filepath.Join(dir, "v.npy")), IDs: engine.Path(filepath.Join(dir, "ids"))}
	if err := errors.Join(os.WriteFile(string(n.File), []byte(array), 0o600), os.WriteFile(string(n.IDs), []byte(ids), 0o600)); err != nil {
		t.Fatal(err)
	}
	return n.Run(t.Context())
}

func TestVectorsInEveryLayout(t *testing.T) {
	want := ir.Vectors{Space: "loaded", Dim: 2, IDs: []string{"a", "b"}, Starts: []int{0, 1, 3}, Data: []float32{3, 4, 1, 2, 5, 6}}
	for _, array := range []string{
		npyFile("<f4", "False", "3, 2", []float32{1, 2, 3, 4, 5, 6}),
		npyFile("<f4", "True", "3, 2", []float32{1, 3, 5, 2, 4, 6}),
		npyFile(">f8", "False", "3, 2", []float64{1, 2, 3, 4, 5, 6}),
		npyFile("<f2", "False", "3, 2", []uint16{0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}),
	} {
		if got, err := loadVectors(t, array, "\ufeffb.txt\r\na \r\n\r\nb"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", array[10:60], got, err)
		}
	}
}

func TestBadVectors(t *testing.T) {
	two := []float32{1, 2}
	for want, array := range map[string]string{
		"not a .npy file":                 "PK\x03\x04 an archive from savez",
		"dtype is <i4":                    npyFile("<i4", "False", "2, 1", two),
		"shape is (2,)":                   npyFile("<f4", "False", "2,", two),
		"shape is (2, 1, 1)":              npyFile("<f4", "False", "2, 1, 1", two),
		"but the file holds 8":            npyFile("<f4", "False", "2, 4000000000", two),
		"2 ids for the 1 rows":            npyFile("<f4", "False", "1, 2", two),
		"row 1, counting from 0, of b ho": npyFile("<f8", "False", "2, 1", []float64{1, math.MaxFloat64}),
	} {
		_, err := loadVectors(t, array, "a\nb\n")
		if _, bad := errors.AsType[*engine.InputError](err); !bad || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
