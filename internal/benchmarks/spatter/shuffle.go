package spatter

import "math/bits"

// shuffle is the order in which a run visits its bases. With a seed it is a Feistel network, which can
// be computed for any iteration and undone, without a table and alike on every machine.
type shuffle struct {
	seed, n int64
	half    int // bits in each half of a number
}

const shuffleRounds = 6

func (c *config) shuffle() shuffle {
	return shuffle{c.Seed, c.Count, (bits.Len64(uint64(c.Count-1)) + 1) / 2}
}

// mix is the finaliser of SplitMix64.
func (s shuffle) mix(round int, x int64) int64 {
	z := uint64(s.seed)*0x9e3779b97f4a7c15 + uint64(round)<<32 + uint64(x)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int64(z^z>>31) & (1<<s.half - 1)
}

// base returns how many deltas from the start iteration i works.
func (s shuffle) base(i int64) int64 { return s.walk(i, 0, 1) }

// iteration undoes base.
func (s shuffle) iteration(base int64) int64 { return s.walk(base, shuffleRounds-1, -1) }

// walk permutes a power of four, and does so again until it lands below n. Each round changes one half
// by a function of the other, and so is its own inverse.
func (s shuffle) walk(x int64, first, step int) int64 {
	for s.seed != noSeed {
		for round := first; round >= 0 && round < shuffleRounds; round += step {
			if round%2 == 0 {
				x ^= s.mix(round, x>>s.half)
			} else {
				x ^= s.mix(round, x&(1<<s.half-1)) << s.half
			}
		}
		if x < s.n {
			break
		}
	}
	return x
}

// fillOrder writes the bases of the iterations from `first` on.
func (c *config) fillOrder(order []uint32, first int64) {
	s := c.shuffle()
	for i := range order {
		order[i] = uint32(s.base(first + int64(i)))
	}
}
