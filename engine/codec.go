package engine

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/fxamacker/cbor/v2"
)

// A value is stored as a list of pieces: its CBOR, then each bulk field as it
// lies in memory. The stored bytes are the number of pieces, the length of each,
// and the pieces. Numbers are padded to start on a multiple of 8, so that a
// decoded value can point into the bytes that were read.

var (
	encMode, _ = cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	decMode, _ = cbor.DecOptions{
		MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, MaxNestedLevels: 1000, UTF8: cbor.UTF8DecodeInvalid,
	}.DecMode()

	errMalformed = errors.New("the stored value is malformed")
)

func bulkOf(pointer reflect.Value) []any {
	if b, ok := pointer.Interface().(Bulky); ok {
		return b.Bulk()
	}
	return nil
}

// encode returns the parts whose concatenation is the stored form of a value,
// and the value as it would be decoded from them. Neither copies a bulk field.
func encode(t reflect.Type, value any) (parts [][]byte, decoded any, err error) {
	pointer := reflect.New(t)
	pointer.Elem().Set(reflect.ValueOf(value))
	head, err := encMode.Marshal(value)
	if err != nil {
		return nil, nil, err
	}
	fields := bulkOf(pointer)
	pieces := append(make([][]byte, 0, len(fields)+1), head)
	for _, field := range fields {
		pieces = append(pieces, bytesOf(field))
	}
	index := binary.AppendUvarint(nil, uint64(len(pieces)))
	for _, piece := range pieces {
		index = binary.AppendUvarint(index, uint64(len(piece)))
	}
	parts = append(make([][]byte, 0, len(pieces)+2), index, head)
	offset := len(index) + len(head)
	for i, piece := range pieces[1:] {
		if pad := padding(fields[i], offset); pad > 0 {
			parts, offset = append(parts, make([]byte, pad)), offset+pad
		}
		parts, offset = append(parts, piece), offset+len(piece)
	}
	decoded, err = assemble(t, head, len(fields), func(i int, _ any) []byte { return pieces[i+1] })
	return parts, decoded, err
}

func padding(field any, offset int) int {
	if _, text := field.(*string); text {
		return 0
	}
	return -offset & 7
}

// decode reads a value whose digest has been checked. It keeps data.
func decode(t reflect.Type, data []byte) (any, error) {
	count, offset := binary.Uvarint(data)
	if count == 0 || count > uint64(len(data)) {
		return nil, errMalformed
	}
	lengths := make([]int, count)
	for i := range lengths {
		length, n := binary.Uvarint(data[offset:])
		lengths[i], offset = int(length), offset+n
	}
	next := func(i int) []byte {
		offset += lengths[i]
		return data[offset-lengths[i] : offset]
	}
	return assemble(t, next(0), len(lengths)-1, func(i int, field any) []byte {
		offset += padding(field, offset)
		return next(i + 1)
	})
}

func assemble(t reflect.Type, head []byte, count int, piece func(i int, field any) []byte) (any, error) {
	pointer := reflect.New(t)
	if err := decMode.Unmarshal(head, pointer.Interface()); err != nil {
		return nil, err
	}
	fields := bulkOf(pointer)
	if len(fields) != count {
		return nil, errMalformed
	}
	for i, field := range fields {
		setBytes(field, piece(i, field))
	}
	return pointer.Elem().Interface(), nil
}

// bytesOf returns the memory of a string or a slice of numbers.
func bytesOf(field any) []byte {
	if text, ok := field.(*string); ok {
		return unsafe.Slice(unsafe.StringData(*text), len(*text))
	}
	slice := reflect.ValueOf(field).Elem()
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// setBytes points a string or a slice of numbers at data.
func setBytes(field any, data []byte) {
	if len(data) == 0 {
		return
	}
	if text, ok := field.(*string); ok {
		*text = unsafe.String(&data[0], len(data))
		return
	}
	slice := reflect.ValueOf(field).Elem()
	elem := slice.Type().Elem()
	slice.Set(reflect.SliceAt(elem, unsafe.Pointer(&data[0]), len(data)/int(elem.Size())))
}
