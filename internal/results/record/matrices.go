package record

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
)

// matrices are the values of the Links in some results, in the order in which JSON has them. They are kept from
// encoding/json, which for 2,000 nodes would take longer, and more memory, than all the rest of a check.
type matrices [][][]float64

// placeholder finds where a matrix was taken out. No string can hold it, since JSON escapes quotes.
var placeholder = regexp.MustCompile(`"values": ?(\[\s*null\s*\])`)

// takeMatrices returns a copy of the results that has placeholders.
func takeMatrices(results []Result) (rest []Result, taken matrices) {
	rest = slices.Clone(results)
	for i, res := range results {
		for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
			if m := res.Metrics[name]; m.Links != nil && len(m.Links.Values) > 0 {
				taken = append(taken, m.Links.Values)
				m.Links = &Links{Ends: m.Links.Ends, Values: [][]float64{nil}}
				rest[i].Metrics = maps.Clone(rest[i].Metrics)
				rest[i].Metrics[name] = m
			}
		}
	}
	return rest, taken
}

// fit reports whether write would write at most room bytes.
func (all matrices) fit(document []byte, rowStart string, room int64) bool {
	const longestNumber = len("-0.0000012345678901234567,")
	most := len(document)
	for _, row := range slices.Concat(all...) {
		most += len(rowStart) + len("[],") + longestNumber*len(row)
	}
	if int64(most) <= room {
		return true
	}
	size, _ := all.write(io.Discard, document, rowStart)
	return size <= room
}

// write writes an encoded document with the matrices in their places, and rowStart before each of their rows.
func (all matrices) write(w io.Writer, document []byte, rowStart string) (size int64, err error) {
	if len(all) == 0 {
		n, err := w.Write(document)
		return int64(n), err
	}
	const mostTexts = 1 << 16 // links have four digits, so their figures repeat
	out, texts, done := bufio.NewWriterSize(w, 64<<10), map[uint64][]byte{}, 0
	put := func(text []byte) {
		_, _ = out.Write(text) // Flush returns the error
		size += int64(len(text))
	}
	var line []byte
	for n, at := range placeholder.FindAllSubmatchIndex(document, len(all)) {
		put(document[done : at[2]+1])
		done = at[3] - 1
		for i, row := range all[n] {
			line = append(append(append(line[:0], ","[:min(i, 1)]...), rowStart...), '[')
			for j, value := range row {
				text, known := texts[math.Float64bits(value)]
				if !known {
					if text, err = json.Marshal(value); err != nil {
						return size, err
					} else if len(texts) < mostTexts {
						texts[math.Float64bits(value)] = text
					}
				}
				if j > 0 {
					line = append(line, ',')
				}
				line = append(line, text...)
			}
			put(append(line, ']'))
		}
	}
	put(document[done:])
	return size, out.Flush()
}
