package mat

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

// A machine interprets the few instructions of the AVX-512 kernels from their
// source, because qemu does not emulate them and many CPUs lack them. An address
// is a region's number times 2^32 plus an offset, so a stray access panics.
type machine struct {
	regions [][]byte
	ints    map[string]int64
	vectors map[string][64]byte
	flags   int64 // the latest comparison or difference
}

var (
	le      = binary.LittleEndian
	address = regexp.MustCompile(`^(?:\w+\+)?(\d*)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)
)

func region[T any](p *T, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), n*int(unsafe.Sizeof(*p)))
}

func (m *machine) add(region []byte) int64 {
	m.regions = append(m.regions, region)
	return int64(len(m.regions)-1) << 32
}

func (m *machine) address(operand string) int64 {
	parts := address.FindStringSubmatch(operand)
	offset, _ := strconv.ParseInt(parts[1], 10, 64)
	scale, _ := strconv.ParseInt(parts[4], 10, 64)
	return offset + m.ints[parts[2]] + scale*m.ints[parts[3]]
}

func (m *machine) memory(operand string, n int64) []byte {
	a := m.address(operand)
	return m.regions[a>>32][a&(1<<32-1):][:n]
}

func (m *machine) get(operand string) int64 {
	if n, err := strconv.ParseInt(operand[1:], 0, 64); operand[0] == '$' && err == nil {
		return n
	}
	if strings.Contains(operand, "(") {
		return int64(le.Uint64(m.memory(operand, 8)))
	}
	return m.ints[operand]
}

func (m *machine) set(operand string, v int64) {
	if strings.Contains(operand, "(") {
		le.PutUint64(m.memory(operand, 8), uint64(v))
	} else {
		m.ints[operand] = v
	}
}

// lanes sets each 32-bit lane of the last operand to f of the three operands' lanes.
func (m *machine) lanes(o []string, f func(x, y, z []byte) uint32) {
	x, y, z := m.vectors[o[0]], m.vectors[o[1]], m.vectors[o[2]]
	for i := 0; i < 64; i += 4 {
		le.PutUint32(z[i:], f(x[i:], y[i:], z[i:]))
	}
	m.vectors[o[2]] = z
}

// step runs one instruction, and reports whether it jumps.
func (m *machine) step(op string, o []string) bool {
	switch op {
	case "MOVQ":
		m.set(o[1], m.get(o[0]))
	case "LEAQ":
		m.set(o[1], m.address(o[0]))
	case "CMOVQGT":
		if m.flags > 0 {
			m.set(o[1], m.get(o[0]))
		}
	case "CMPQ":
		m.flags = m.get(o[0]) - m.get(o[1])
	case "ADDQ", "SUBQ", "XORQ", "SHLQ", "IMUL3Q":
		x, y := m.get(o[0]), m.get(o[1])
		m.flags = map[string]int64{"ADDQ": y + x, "SUBQ": y - x, "XORQ": y ^ x, "SHLQ": y << (x & 63), "IMUL3Q": y * x}[op]
		m.set(o[len(o)-1], m.flags)
	case "JG", "JGE", "JL":
		return op == "JL" && m.flags < 0 || op == "JG" && m.flags > 0 || op == "JGE" && m.flags >= 0
	case "VMOVUPS":
		if v := m.vectors[o[0]]; o[0][0] == 'Z' {
			copy(m.memory(o[1], 64), v[:])
		} else {
			m.vectors[o[1]] = [64]byte(m.memory(o[0], 64))
		}
	case "VBROADCASTSS", "VPBROADCASTD":
		m.vectors[o[1]] = [64]byte(slices.Repeat(m.memory(o[0], 4), 16))
	case "VFMADD231PS":
		float := func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }
		m.lanes(o, func(x, y, z []byte) uint32 { return math.Float32bits(float32(math.FMA(float(x), float(y), float(z)))) })
	case "VPDPBUSD":
		m.lanes(o, func(signed, unsigned, z []byte) uint32 {
			sum := le.Uint32(z)
			for i := range 4 {
				sum += uint32(int32(int8(signed[i])) * int32(unsigned[i]))
			}
			return sum
		})
	case "VPDPWSSD":
		word := func(b []byte) int32 { return int32(int16(le.Uint16(b))) }
		m.lanes(o, func(x, y, z []byte) uint32 { return le.Uint32(z) + uint32(word(x)*word(y)+word(x[2:])*word(y[2:])) })
	case "VCVTDQ2PS":
		m.lanes([]string{o[0], o[0], o[1]}, func(x, _, _ []byte) uint32 { return math.Float32bits(float32(int32(le.Uint32(x)))) })
	case "VZEROUPPER":
	default:
		panic("unknown instruction " + op)
	}
	return false
}

// interpret calls a function of source. Each argument is an int or a region.
func interpret(source, name string, args ...any) {
	m := &machine{regions: [][]byte{nil}, ints: map[string]int64{}, vectors: map[string][64]byte{}}
	var frame []byte
	for _, arg := range args {
		n, ok := arg.(int)
		if !ok {
			n = int(m.add(slices.Clip(arg.([]byte))))
		}
		frame = le.AppendUint64(frame, uint64(n))
	}
	m.ints["FP"], m.ints["SP"] = m.add(frame), m.add(make([]byte, 64))
	_, body, _ := strings.Cut(source, "TEXT ·"+name+"(")
	body, _, _ = strings.Cut(body, "RET")
	lines := strings.Split(body, "\n")
	for i := 1; i < len(lines); i++ {
		words := strings.Fields(strings.ReplaceAll(lines[i], ",", ""))
		if len(words) > 0 && !strings.HasSuffix(words[0], ":") && m.step(words[0], words[1:]) {
			i = slices.Index(lines, words[1]+":")
		}
	}
}

func TestAVX512KernelsUnderAnInterpreter(t *testing.T) {
	file, err := os.ReadFile("kernels_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	source, ks, calls := strings.ReplaceAll(string(file), "\r", ""), portable, map[string]int{}
	ks.wideTile = func(rows, depth int, a *float32, down, across int, b *float32, bDown int, c *float32, cDown int) {
		calls["tile"]++
		interpret(source, "tileAVX512", rows, depth, region(a, (rows-1)*down+(depth-1)*across+1), down, across,
			region(b, (depth-1)*bDown+wide), bDown, region(c, (rows-1)*cDown+wide), cDown)
	}
	integers := func(name string) intFunc {
		return func(tiles, segments int, rows *byte, stride int, panel *byte, out *float32) {
			calls[name]++
			interpret(source, name, tiles, segments, region(rows, tiles*tileRows*stride), stride,
				region(panel, 2*halfPanel(segments)), region(out, tiles*tileRows*Lanes))
		}
	}
	ks.span, ks.bytes, ks.words = fullSpan, integers("bytesVNNI"), integers("wordsVNNI")
	if !ks.passes() || len(calls) != 3 {
		t.Errorf("the trial fails, after the calls %v", calls)
	}
	rng := rand.New(rand.NewPCG(5, 5))
	for _, rows := range []int{1, 2, 3, 4, 5, 6, 7, 12, blockRows + 1} {
		depth, cols := 1+rng.IntN(9), wide+rng.IntN(3*wide)
		a, b, got, want := operand(rng, rows, depth), operand(rng, depth, cols), New(rows, cols), New(rows, cols)
		ks.mulAdd(got, a, b)
		if portable.mulAdd(want, a, b); !slices.Equal(got.Data, want.Data) {
			t.Errorf("%d×%d times %d×%d differs", rows, depth, depth, cols)
		}
	}
}
