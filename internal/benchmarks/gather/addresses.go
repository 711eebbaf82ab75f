package gather

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"gobench/internal/base/fault"
	"gobench/internal/base/outfile"
)

// addressFile is the file of --mem-trace, for a cache simulator. Passes follow each other in it, unless
// its name has a place for their number.
type addressFile struct {
	pattern string // empty for none
	last    string // the name of the open file
	file    *outfile.File
}

func (f *addressFile) name(number int) string {
	return strings.ReplaceAll(f.pattern, "{n}", strconv.Itoa(number))
}

// write adds the reads of one pass.
func (f *addressFile) write(c *core, number int, pass func(*addressWriter)) error {
	if f.pattern == "" {
		return nil
	}
	name := f.name(number)
	c.run.Phase("writing " + name)
	if name != f.last {
		err := f.commit()
		if err != nil {
			return err
		}
		f.file, err = outfile.Open(name)
		if err != nil {
			return fault.Usagef("--mem-trace: %w", err)
		}
		f.last = name
	}
	w := &addressWriter{core: c, out: bufio.NewWriterSize(f.file, 1<<16)}
	pass(w)
	if err := w.out.Flush(); err != nil {
		return fmt.Errorf("--mem-trace: %w", err)
	}
	return nil
}

// commit puts the passes in place of what the file held.
func (f *addressFile) commit() error {
	if f.file == nil {
		return nil
	}
	err := f.file.Commit()
	f.file = nil
	if err != nil {
		return fmt.Errorf("--mem-trace: %w", err)
	}
	return nil
}

// discard drops the passes that have not been committed.
func (f *addressFile) discard() {
	if f.file != nil {
		f.file.Discard()
	}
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
		w.run.Progress()
	}
}
