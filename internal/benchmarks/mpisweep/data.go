package mpisweep

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sync"
)

// tape is an endless sequence of bytes that repeats one period, so that it is written and compared at
// the speed of memory. Periods are prime: no offset that a sweep uses is a multiple of one.
type tape struct {
	period []byte
	start  int
}

// from returns the tape without its first bytes.
func (t tape) from(offset int) tape { return tape{t.period, (t.start + offset) % len(t.period)} }

func (t tape) at(offset int) byte { return t.period[t.from(offset).start] }

func (t tape) fill(buffer []byte) {
	for next := t.period[t.start:]; len(buffer) > 0; next = t.period {
		buffer = buffer[copy(buffer, next):]
	}
}

// differs returns the first offset at which the buffer is not the tape, or -1.
func (t tape) differs(buffer []byte) int {
	for done, next := 0, t.period[t.start:]; done < len(buffer); next = t.period {
		n := min(len(next), len(buffer)-done)
		if !bytes.Equal(buffer[done:done+n], next[:n]) {
			for i := range n {
				if buffer[done+i] != next[i] {
					return done + i
				}
			}
		}
		done += n
	}
	return -1
}

// noise has no zero, no two neighbours alike, and no four bytes that make a NaN or an infinity.
var noise = sync.OnceValue(func() []byte {
	period := make([]byte, 65521)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range period {
		for period[i] == 0 || i > 0 && (period[i] == period[i-1] || period[i] == period[0]) {
			period[i] = byte(random.IntN(127))
		}
	}
	return period
})

// payload is what a rank's send buffers hold where data is only moved.
func payload(rank int) tape { return tape{period: noise()}.from(rank * 7919) }

// renewed is a payload that differs from this one in every byte.
func (t tape) renewed() tape { return t.from(1) }

const (
	termPeriod  = 4093 // elements
	largestTerm = 15
)

// summands returns how many of the ranks add to one element. Chars must not overflow, since libraries
// differ in whether they then wrap or saturate; so in a wide job the ranks take turns.
func summands(e element, ranks int) int {
	if e == chars {
		return min(ranks, math.MaxInt8/largestTerm)
	}
	return ranks
}

// term is small and whole, so that a sum of floats is exact in any order.
func term(rank, i int) int { return 1 + int(payload(rank).at(i))%largestTerm }

// terms is what a rank's send buffers hold where data is added up.
func terms(e element, rank, ranks int) tape {
	return encode(e, func(i int) int {
		if (rank-i%ranks+ranks)%ranks < summands(e, ranks) {
			return term(rank, i)
		}
		return 0
	})
}

// totals is the sum of all ranks' terms.
func totals(e element, ranks int) tape {
	return encode(e, func(i int) (sum int) {
		for k := range summands(e, ranks) {
			sum += term((i+k)%ranks, i)
		}
		return sum
	})
}

func encode(e element, value func(i int) int) tape {
	var period []byte
	for i := range termPeriod {
		switch v := value(i); e {
		case chars:
			period = append(period, byte(v))
		case ints:
			period = binary.NativeEndian.AppendUint32(period, uint32(v))
		case floats:
			period = binary.NativeEndian.AppendUint32(period, math.Float32bits(float32(v)))
		}
	}
	return tape{period: period}
}
