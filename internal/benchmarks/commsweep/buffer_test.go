package commsweep

import (
	"bytes"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

// inverting is a device that stores every bit inverted, so that a direct access gives wrong data.
type inverting struct{}

func (inverting) Read(to, from []byte) {
	for i := range from {
		to[i] = ^from[i]
	}
}

func (d inverting) Write(to, from []byte) { d.Read(to, from) }

func TestADeviceBufferActsAsTheHosts(t *testing.T) {
	size := 2*len(stage()) + 100
	host, device := Host(make([]byte, size)), On(inverting{}, bytes.Repeat([]byte{0xff}, size))
	nearAnEdge := func(t *rapid.T, name string) int {
		return max(0, rapid.IntRange(0, 2).Draw(t, name)*len(stage())+rapid.IntRange(-3, 3).Draw(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		start, n, wrong := rapid.IntRange(0, 50).Draw(t, "start"), nearAnEdge(t, "length"), nearAnEdge(t, "wrong")
		p := Payload(rapid.IntRange(0, 9).Draw(t, "rank"))
		var found [2]string
		for i, whole := range []Buffer{host, device} {
			b := whole.Part(start, n)
			b.Fill(p)
			b.Part(min(wrong, n), min(2, n-min(wrong, n))).Clear()
			found[i] = fmt.Sprint(b.FirstDifference(p), b.Compare(p), b.CompareEither(p, Zeros), whole.From(start+n).Part(0, 1).Compare(Zeros))
			if at := b.FirstDifference(p); at != wrong && (wrong < n || at != -1) {
				t.Fatalf("the first difference is at %d", at)
			}
		}
		if found[0] != found[1] {
			t.Fatalf("the host finds %s, and the device %s", found[0], found[1])
		}
	})
}
