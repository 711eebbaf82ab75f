package record

import (
	"bufio"
	"bytes"
	"io"
)

// writeIndented lays compact JSON out as json.Indent does, but keeps each row of a matrix on one line. It needs no
// second copy, which for the links of 2,000 nodes would take more memory than all else.
func writeIndented(w io.Writer, compact []byte) (written int64, err error) {
	out, depth, done := bufio.NewWriterSize(w, 64<<10), 0, 0
	breakAt := func(at int) {
		_, _ = out.Write(compact[done:at]) // Flush returns the error
		_ = out.WriteByte('\n')
		for range depth {
			_ = out.WriteByte(' ')
		}
		written, done = written+int64(1+depth), at
	}
	for at := 0; at < len(compact); at++ {
		switch c := compact[at]; c {
		case '"':
			_, end := nextString(compact, at)
			at = end - 1
		case ':':
			_, _ = out.Write(compact[done : at+1])
			_ = out.WriteByte(' ')
			written, done = written+1, at+1
		case ',':
			breakAt(at + 1)
		case '[', '{':
			switch next := compact[at+1]; {
			case next == ']' || next == '}':
				at++
			case c == '[' && at > 0 && compact[at-1] != ':' && (next == '-' || next >= '0' && next <= '9'):
				at += bytes.IndexByte(compact[at:], ']')
			default:
				depth++
				breakAt(at + 1)
			}
		case ']', '}':
			depth--
			breakAt(at)
		}
	}
	_, _ = out.Write(compact[done:])
	return written + int64(len(compact)), out.Flush()
}
