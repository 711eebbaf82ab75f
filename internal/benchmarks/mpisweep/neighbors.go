package mpisweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var topology = bench.Parsed(bench.Param{
	Name: "nhbr", Short: "N", Default: "cart:1:1",
	Help: "the neighbours: cart:DIMENSIONS:RADIUS for a periodic grid, or graph:FILE with lines of SOURCE,DESTINATION",
}, parseTopology)

// The facts of a neighbourhood collective's row.
const (
	infoGrid      = "grid"
	infoNeighbors = "neighbors"  // the most sources or destinations that a rank has
	infoGraphTime = "graph_time" // the mean seconds of MPI_Dist_graph_create_adjacent
)

// topologyChoice is a value of -N: a file, or else a grid.
type topologyChoice struct {
	file               string
	dimensions, radius int
}

func parseTopology(text string) (topologyChoice, error) {
	const mostDimensions = 19 // 3^20 ranks do not fit an int
	kind, rest, _ := strings.Cut(strings.TrimSpace(text), ":")
	if strings.EqualFold(kind, "graph") && rest != "" {
		return topologyChoice{file: rest}, nil
	}
	dimensions, radius, ok := parseCounts(rest)
	if !strings.EqualFold(kind, "cart") || !ok || dimensions > mostDimensions {
		return topologyChoice{}, fmt.Errorf("%q is neither graph:FILE nor cart:DIMENSIONS:RADIUS, with 1 to %d dimensions and a radius from 1", text, mostDimensions)
	}
	return topologyChoice{dimensions: dimensions, radius: radius}, nil
}

// parseCounts reads A:B, where both are above 0.
func parseCounts(text string) (a, b int, ok bool) {
	first, second, _ := strings.Cut(text, ":")
	x, badX := strconv.ParseUint(first, 10, 31)
	y, badY := strconv.ParseUint(second, 10, 31)
	return int(x), int(y), badX == nil && badY == nil && x > 0 && y > 0
}

// neighbors are the ranks that one rank has a block of its buffers for.
type neighbors struct {
	sources, destinations []int32
	// places say which block of each source's send buffer is for this rank.
	places []int
	// width is the number of blocks in such a buffer, the same on all ranks.
	width int
}

// everyRank gives the neighbours of a plain collective.
func everyRank(rank, ranks int) neighbors {
	n := neighbors{places: slices.Repeat([]int{rank}, ranks), width: ranks}
	for source := range ranks {
		n.sources = append(n.sources, int32(source))
	}
	return n
}

// onGrid gives the ranks within a radius, diagonals included, on a periodic grid in row-major order. No side
// may be shorter than 2 × radius + 1.
func onGrid(rank int, sides []int32, radius int) (n neighbors) {
	around, step := []int{0}, 1
	for _, side := range slices.Backward(sides) {
		var wider []int
		for shift := -radius; shift <= radius; shift++ {
			for _, inner := range around {
				wider = append(wider, (rank/step+shift+int(side))%int(side)*step+inner)
			}
		}
		around, step = wider, step*int(side)
	}
	around = slices.Delete(around, len(around)/2, len(around)/2+1) // the rank itself
	for i, other := range around {
		n.sources, n.places = append(n.sources, int32(other)), append(n.places, len(around)-1-i)
	}
	n.destinations, n.width = n.sources, len(around)
	return n
}

// inGraph also counts the ranks that no edge touches.
func inGraph(rank, ranks int, edges []numberPair) (n neighbors, idle int) {
	out, in := make([]int, ranks), make([]int, ranks)
	for _, e := range edges {
		if int(e.A) == rank {
			n.destinations = append(n.destinations, e.B)
		}
		if int(e.B) == rank {
			n.sources, n.places = append(n.sources, e.A), append(n.places, out[e.A])
		}
		out[e.A]++
		in[e.B]++
	}
	for other := range ranks {
		n.width = max(n.width, out[other], in[other])
		if out[other]+in[other] == 0 {
			idle++
		}
	}
	return n, idle
}

// checkEdges refuses a double edge, as libraries differ in which block goes along which.
func checkEdges(edges []numberPair, ranks int) error {
	seen := map[[2]int32]int{}
	for _, e := range edges {
		if last := int(max(e.A, e.B)); last >= ranks {
			return fmt.Errorf("line %d names rank %d, and the job has %s, numbered from 0", e.Line, last, number.Plural(ranks, "rank"))
		}
		if first := seen[[2]int32{e.A, e.B}]; first > 0 {
			return fmt.Errorf("line %d repeats the edge of line %d", e.Line, first)
		}
		seen[[2]int32{e.A, e.B}] = e.Line
	}
	return nil
}

// findNeighborsAll gives the same error on every rank.
func (s *sweep) findNeighborsAll() error {
	choice := topology.Get(s.Run)
	if choice.file != "" {
		edges, err := s.readPairsAll("-N", choice.file, "SOURCE,DESTINATION", func(edges []numberPair) error { return checkEdges(edges, s.Size) })
		if err != nil {
			return err
		}
		var idle int
		if s.neighbors, idle = inGraph(s.Rank, s.Size, edges); idle > 0 {
			s.Run.Warnf("the graph leaves %s without neighbours, which lowers the average; start only the ranks that it names", number.Plural(idle, "rank"))
		}
		return nil
	}
	sides, err := s.library.Grid(choice.dimensions)
	s.Run.Must(err)
	grid := strings.Trim(fmt.Sprint(sides), "[]")
	if least := 2*choice.radius + 1; int(slices.Min(sides)) < least {
		return fault.Usagef("-N %s needs %d ranks or more along each side of the grid, and %s make one of %s; change the number of ranks or -N",
			s.Run.Value(topology), least, number.Plural(s.Size, "rank"), strings.ReplaceAll(grid, " ", " x "))
	}
	s.neighbors, s.Info[infoGrid] = onGrid(s.Rank, sides, choice.radius), record.Text(grid)
	return nil
}

func (s *sweep) openGraphAll() (free func()) {
	s.Run.Phase("making the graph")
	s.Run.All.Barrier()
	start := measure.Now()
	s.Run.Must(s.library.OpenGraph(s.sources, s.destinations))
	seconds := (measure.Now() - start).Seconds()
	s.Info[infoGraphTime], s.Info[infoNeighbors] = record.Float(s.Run.All.Combine(seconds, job.Sum)/float64(s.Size)), record.Int(s.width)
	return func() { s.Run.Must(s.library.CloseGraph()) }
}

func printTopology(s *bench.Sheet, first *record.Result) {
	if grid, ok := first.Info[infoGrid]; ok {
		s.Printf("Dimensions size = %v \n", grid)
	}
	s.Printf("Time took to create topology graph:%.2f us.\n", 1e6*first.Info[infoGraphTime].Float())
}
