package sparse

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"gobench/kernels"
)

// routine runs a turn, which is n consecutive iterations, and then as many more turns as its arguments say. With an order,
// each of those is one iteration, at as many steps from src and dst as the next entry says. Without one,
// each is n iterations, in the next stream.
type routine func(a arguments)

// arguments are known to the generator by name and place. Distances are in bytes.
type arguments struct {
	src, dst          *float64 // the first base, or row 0 of the dense side
	load, save, outer *int64
	order             *uint32
	// The lines that a turn in a stream prefetches, from its base. A 0 ends each list.
	srcAhead, dstAhead *int64
	level              int64 // of the cache that gets them
	srcStep, dstStep   int64
	// From the end of a turn to the next stream, and from the last stream back to the first.
	srcHop, dstHop, srcBack, dstBack int64
	// The dense side begins at its slot, and returns to 0 on reaching slots.
	slot, slots      int64
	length, n, turns int64
	lastStream       int64 // one less than a power of two
}

// In elements.
const (
	line = 8
	// longestInStreams bounds the patterns of streams, since a turn is at least one iteration.
	longestInStreams = 512
)

// In lines.
const (
	// turnLines is the least that a turn advances by. Under 8, the changes of stream cost a tenth of the speed or more.
	turnLines = 8
	// scatteredLines is the least that a turn indexes where the pattern skips lines. Only the processor's window of
	// instructions then keeps lines in flight, and changes of stream must not fill it.
	scatteredLines = 32
	// cachedLines is how far behind a line may have been indexed and still be taken to be in cache.
	cachedLines = 512
)

// Loop returns a function that runs the iterations [from, to) in one of the Variants, without
// allocating. It panics if they would leave an array. Indices and Order must not change afterwards.
// If they are TooFew, they run as one stream without prefetching.
func (c Copy) Loop(v Variant, from, to int64) func() {
	if v.ISA == kernels.Go || from >= to {
		return func() { c.reference(from, to) }
	}
	run, streams := c.routine(v), int64(v.Streams)
	if streams == 1 && !v.Prefetch.On() || c.TooFew(v.Streams, to-from) {
		whole := c.inOrder(from, to)
		return func() { run(whole) }
	}
	turn, rounds := c.turns(streams, to-from)
	stretch := rounds * turn
	a := c.inOrder(from, from+streams*stretch)
	a.n, a.turns, a.lastStream = turn, streams*rounds-1, streams-1
	a.srcHop, a.srcBack = c.distance(c.Load, stretch-turn), c.distance(c.Load, (1-streams)*stretch)
	a.dstHop, a.dstBack = c.distance(c.Save, stretch-turn), c.distance(c.Save, (1-streams)*stretch)
	a.srcAhead, a.dstAhead, a.level = new(int64), new(int64), int64(v.Prefetch.Level)
	if v.Prefetch.On() {
		a.srcAhead = &c.Load.prefetchList(a.src, turn, v.Prefetch.Distance)[0]
	}
	if v.Prefetch.On() && !v.NonTemporal {
		a.dstAhead = &c.Save.prefetchList(a.dst, turn, v.Prefetch.Distance)[0]
	}
	rest := c.Loop(Variant{Indexed: v.Indexed, NonTemporal: v.NonTemporal, Streams: 1}, from+streams*stretch, to)
	return func() {
		run(a)
		rest()
	}
}

// TooFew reports whether n iterations are too few for so many streams or, with one, for prefetching. Both
// happen between turns, so there must be two, and at least half of the iterations must be in turns.
func (c *Copy) TooFew(streams int, n int64) bool {
	turn, rounds := c.turns(int64(streams), n)
	turns := int64(streams) * rounds
	return turns < 2 || 2*turns*turn < n
}

func (c *Copy) routine(v Variant) routine {
	f := assembly[slices.IndexFunc(assembly, func(f family) bool {
		return f.kernel == c.kernel() && f.Indexed == v.Indexed && f.nonTemporal == v.NonTemporal
	})]
	if c.length() < len(f.routines) && slices.Max(slices.Concat(c.Load.Index, c.Save.Index)) <= math.MaxUint32 {
		return f.routines[c.length()]
	}
	return f.routines[0]
}

// inOrder returns the arguments for the iterations [from, to), one after another. It panics if they
// would leave an array.
func (c *Copy) inOrder(from, to int64) arguments {
	length, first, last := int64(c.length()), from, to-1
	a := arguments{
		load: unsafe.SliceData(c.Load.Index), save: unsafe.SliceData(c.Save.Index),
		outer:   cmp.Or(unsafe.SliceData(c.Load.Outer), unsafe.SliceData(c.Save.Outer)),
		srcStep: 8 * c.Load.Delta, dstStep: 8 * c.Save.Delta,
		slot: 8 * length * (from % c.Wrap), slots: 8 * length * c.Wrap, length: length, n: to - from,
	}
	if c.Order != nil {
		first, last = 0, int64(slices.Max(c.Order[from:to]))
		a.order, a.n, a.turns = &c.Order[from], 0, to-from
	}
	begin := func(side Access, data []float64) *float64 {
		if side.Dense() {
			return &data[: length*c.Wrap : len(data)][0]
		}
		least, greatest := side.Bounds()
		_, _, _ = data[least], data[greatest+side.Delta*last], side.Index[length-1]
		return &data[side.Delta*first]
	}
	a.src, a.dst = begin(c.Load, c.Src), begin(c.Save, c.Dst)
	return a
}

// turns returns the iterations in a turn, and the turns in each stream, for the first of n iterations.
// The others follow in order.
func (c *Copy) turns(streams, n int64) (turn, rounds int64) {
	if streams > 1 && c.Save.Dense() && n > c.Wrap {
		n -= c.Wrap // so that the last iteration to store to each row is that of the reference
	}
	// A turn advances by whole lines, so all find their lines at the same offsets.
	delta, length := max(1, c.Load.Delta, c.Save.Delta), int64(c.length())
	short := func() bool {
		return turn*delta < turnLines*line || delta >= 2*line*length && turn*length < scatteredLines
	}
	turn = 1
	for turn*c.Load.Delta%line != 0 || turn*c.Save.Delta%line != 0 || short() && 4*turn*streams <= n {
		turn *= 2
	}
	// An odd number keeps the streams from competing for the same cache sets.
	rounds = n / streams / turn
	if rounds > 2 && rounds%2 == 0 {
		rounds--
	}
	return turn, rounds
}

// distance returns the bytes that some iterations advance a side by. A dense one goes only forwards, and
// by less than all its rows.
func (c *Copy) distance(side Access, iterations int64) int64 {
	if side.Dense() {
		return 8 * int64(c.length()) * ((iterations%c.Wrap + c.Wrap) % c.Wrap)
	}
	return 8 * side.Delta * iterations
}

// prefetchList returns the list of lines that a turn prefetches: those that a later turn is the first to index,
// or the first for so long that the cache may have lost them. That turn is about `distance` bytes of such lines ahead.
func (a Access) prefetchList(base *float64, turn int64, distance int) []int64 {
	advance := turn * a.Delta / line
	if advance == 0 {
		return []int64{0}
	}
	var lines []int64
	skew := int64(uintptr(unsafe.Pointer(base)) / 8 % line)
	for i := range turn {
		for j := range a.Index {
			lines = append(lines, (skew+a.Offset(j)+a.Delta*i)/line)
		}
	}
	slices.Sort(lines)
	// The lines of an earlier turn are those of this one, minus a multiple of the advance.
	var fresh []int64
	above := map[int64]int64{}
	for _, l := range slices.Backward(slices.Compact(lines)) {
		if next, ok := above[l%advance]; !ok || next-l > max(cachedLines, advance) {
			fresh = append(fresh, l)
		}
		above[l%advance] = l
	}
	slices.Reverse(fresh)
	later := max(1, int64(distance/(8*line)/len(fresh))) // turns
	for i, l := range fresh {
		fresh[i] = 8 * line * (l + later*advance)
	}
	return append(fresh, 0)
}
