package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

// A regression must fail the command even if the reader of its table has left.
func TestVerdictOutlivesItsReader(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	verdict := errors.New("too slow")
	err = Deliver(fmt.Sprint("/dev/fd/", writer.Fd()), func(w io.Writer) error {
		_ = reader.Close()
		_, _ = io.WriteString(w, strings.Repeat("row\n", 4096))
		return verdict
	})
	if !errors.Is(err, verdict) {
		t.Errorf("got %v", err)
	}
}
