package gather

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"gobench/internal/fault"
)

// addressFile is the file of --mem-trace, for a cache simulator. Passes follow each other in it, unless
// its name has a place for their number.
type addressFile struct {
	pattern string // empty for none
	last    string // the file written before
}

func (f *addressFile) name(number int) string {
	return strings.ReplaceAll(f.pattern, "{n}", strconv.Itoa(number))
}

// write adds the reads of one pass.
func (f *addressFile) write(c *core, number int, pass func(*addressWriter)) error {
	if f.pattern == "" {
		return nil
	}
	name, mode := f.name(number), os.O_TRUNC
	if name == f.last {
		mode = os.O_APPEND
	}
	f.last = name
	c.Phase("writing " + name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return fault.Usagef("--mem-trace: %w", err)
	}
	w := &addressWriter{core: c, out: bufio.NewWriterSize(file, 1<<16)}
	pass(w)
	if err := cmp.Or(w.out.Flush(), file.Close()); err != nil {
		return fmt.Errorf("--mem-trace: %w", err)
	}
	return nil
}

type addressWriter struct {
	*core
	out  *bufio.Writer // keeps its first error
	text []byte
}

func (w *addressWriter) read(address unsafe.Pointer) {
	w.text = append(strconv.AppendUint(append(w.text[:0], "R: 0x"...), uint64(uintptr(address)), 16), '\n')
	_, _ = w.out.Write(w.text)
}

// list writes, for each vector, its indices and then its elements in each dimension, among n items.
func (w *addressWriter) list(data []float64, n int, index []int32) {
	for vector := range slices.Chunk(index, w.lanes) {
		for i := range vector {
			w.read(unsafe.Pointer(&vector[i]))
		}
		for d := range w.gathered {
			for _, k := range vector {
				w.read(unsafe.Pointer(&data[w.position(int(k), d, n)]))
			}
		}
		w.Progress()
	}
}
