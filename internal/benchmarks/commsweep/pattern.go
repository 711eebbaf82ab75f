package commsweep

import (
	"math/rand/v2"
	"sync"
)

// Page is the alignment of buffers, in bytes. Check data that lies one Page apart always differs.
const Page = 4096

// RoundUp returns the least multiple that is not below n.
func RoundUp[T int | int64](n, multiple T) T { return (n + multiple - 1) / multiple * multiple }

// Pattern is an endless sequence of bytes that repeats one period, so that it is written and compared at
// the speed of memory. Check data has a prime period: no offset that a sweep uses is a multiple of one.
type Pattern struct {
	period []byte
	start  int
}

// Zeros is what a cleared buffer holds.
var Zeros = Pattern{period: make([]byte, Page)}

// Payload is what a rank sends where data is only moved. It has no zero, so a cleared buffer never passes
// for it, and no 0x7f or 0xff, so no four bytes make a NaN or an infinity. From(1) and From(Page) differ from it in every byte.
func Payload(rank int) Pattern { return Pattern{period: noise()}.From(rank * 7919) }

var noise = sync.OnceValue(func() []byte {
	const n = 65521
	period, random := make([]byte, n), rand.New(rand.NewPCG(1, 1))
	for i := range period {
		repeats := func(distance int) bool {
			return period[i] == period[(i+distance)%n] || period[i] == period[(i+n-distance)%n]
		}
		for period[i] == 0 || period[i] == 0x7f || repeats(1) || repeats(Page) {
			period[i] = byte(random.IntN(0xff))
		}
	}
	return period
})

// From returns the pattern without its first bytes.
func (p Pattern) From(offset int) Pattern {
	return Pattern{p.period, (p.start + offset) % len(p.period)}
}

func (p Pattern) at(offset int) byte { return p.period[p.From(offset).start] }

// Strided returns elements of width bytes that lie stride elements apart, for a message of up to size bytes.
func (p Pattern) Strided(width, stride, size int) Pattern {
	if stride == 1 {
		return p
	}
	period := make([]byte, min(size, width*len(p.period)))
	for i := range period {
		period[i] = p.at(i/width*width*stride + i%width)
	}
	return Pattern{period: period}
}
