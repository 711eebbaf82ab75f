package mpisweep

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gobench/internal/results/record"

	"pgregory.net/rapid"
)

// requireVerdicts wants those lines to fail that spoil data, and no others.
func requireVerdicts(t *testing.T, o outcome) {
	t.Helper()
	for line, results := range o.results {
		for _, res := range results {
			if res.Valid == strings.Contains(line, "SPOIL") {
				t.Errorf("%s: valid is %v, with the error %q", line, res.Valid, res.Error)
			}
		}
	}
}

func TestThreadsAndPartitions(t *testing.T) {
	underEach(t, false, func(t *testing.T, l library) {
		all, names := []account{{"latency_mt", "Send", 2, 48, 1}}, []string{"latency_mt num_threads=1:1", "latency_mt num_threads=3:2"}
		if strings.HasSuffix(l.mpirun, "mpich") {
			all, names = append(all, account{"partitioned_latency partitions=3", "Psend_init", 2, 48, (2 + 3) / 2.0}), append(names, "partitioned_latency")
		}
		lines := []string{"latency_mt num_threads=2:3 message_size=12:12 ddt=vect:3:1 validation=true validation_warmup=2" + brief}
		for _, name := range names {
			line, timed := name+" message_size=40:40 iterations=7 warmup=1", "2" // the number of the first timed message
			if strings.HasSuffix(name, "3:2") {
				timed = "4"
			}
			lines = append(lines, line, line+" validation=true", name+" message_size=70000:70000 type=mpi_char"+brief, name+" message_size=8:16 budget=0.001",
				line+" SPOIL=byte", line+" SPOIL=drop SPOIL_UNTIL=timed SPOIL_FROM="+timed, line+" validation=true SPOIL=drop SPOIL_FROM=6 SPOIL_UNTIL=7")
		}
		requireVerdicts(t, l.requireAccounts(t, 2, all, lines...))
	})
}

func TestTopologies(t *testing.T) {
	lines := []string{
		"neighbor_alltoall nhbr=cart:1:2", "bw_fan_in PER_HOST=2", "bw_fan_out PER_HOST=2", "bw_fan_in PER_HOST=3 buffer_num=multiple validation=true",
		"bw_fan_in SPOIL=drop SPOIL_FROM=8 SPOIL_UNTIL=9 window_size=2",
	}
	for _, one := range tests {
		if one.onGraph() {
			lines = append(lines, one.name+" nhbr=graph:"+sample("uneven.adj"))
		}
	}
	for i := range lines {
		lines[i] += " message_size=12:12 iterations=1 warmup=0"
	}
	underEach(t, false, func(t *testing.T, l library) {
		o := l.launch(t, 6, true, lines)
		if got := o.results[lines[len(lines)-1]][0].Warnings; !strings.Contains(fmt.Sprint(got), "leaves 2 ranks without neighbours") {
			t.Errorf("the warnings are %q", got)
		}
		maps.DeleteFunc(o.results, func(_ string, results []record.Result) bool {
			return strings.Contains(results[0].Error, "MPICH 4.0 has a fault")
		})
		requireVerdicts(t, o)
		if got := o.results[lines[1]][0].Info; got["pairs"].Int() != 4 || got["bytes"].Int() != 4*64*12 {
			t.Errorf("a fan of three hosts with two ranks each reports %v", got)
		}
	})
}

func TestInPlaceAndRepeats(t *testing.T) {
	const size, repeated = " message_size=48:48", " validation=true validation_warmup=2"
	var lines []string
	for _, one := range tests {
		if one.hasInPlace() {
			lines = append(lines, one.name+size+brief+" in_place=true")
		}
	}
	inPlace := len(lines)
	// Of 1 + 4 × 3 messages, number 6 is the first that is timed. Large ones share a buffer with the repeats.
	for _, name := range []string{"latency", "latency_persistent", "ibcast", "allreduce in_place=true", "alltoallw in_place=true"} {
		line := name + " message_size=20000:20000" + brief + repeated
		lines = append(lines, line, line+" SPOIL=drop SPOIL_FROM=6 SPOIL_UNTIL=7")
	}
	lines = append(lines, "alltoallv in_place=true ddt=vect:3:2"+size+brief, "gather in_place=true root_rank=rotate validation=true"+size+brief,
		"reduce in_place=true root_rank=rotate off_cache=300"+size+brief, "bibw_persistent window_size=3 buffer_num=multiple"+size+brief+repeated,
		"bw window_size=2 message_size=20000:20000 SPOIL=drop SPOIL_FROM=12 SPOIL_UNTIL=13"+brief+repeated)
	underEach(t, false, func(t *testing.T, l library) {
		o := l.launch(t, 2, true, lines)
		requireVerdicts(t, o)
		for i, line := range lines[:inPlace] {
			one := tests[slices.IndexFunc(tests, func(one *test) bool { return strings.HasPrefix(line, one.name+" ") })]
			calls := o.trace(t, i, 0, strings.TrimPrefix(one.call, "MPI_"))
			if len(calls) == 0 || slices.ContainsFunc(calls, func(c call) bool { return c.buffer != 1 && c.buffer != -1 }) {
				t.Errorf("%s passed the buffers %v, want MPI_IN_PLACE", line, calls)
			}
		}
		if sends := len(o.trace(t, inPlace, 0, "Send")); sends != 1+4*3 {
			t.Errorf("-u 2 made %d sends", sends)
		}
		account{line: "-u", call: "Send", steps: 1}.requireFigures(t, o.results[lines[inPlace]][0])
		account{line: "-u", call: "Ibcast", steps: 5}.requireFigures(t, o.results[lines[inPlace+4]][0])
	})
}

func TestEveryBlockOnAGridHasItsPlace(t *testing.T) {
	if got := onGrid(5, []int32{4, 3}, 1).sources; !slices.Equal(got, []int32{1, 2, 0, 4, 3, 7, 8, 6}) {
		t.Errorf("rank 5 of 4 x 3 has the neighbours %v", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		radius := rapid.IntRange(1, 2).Draw(t, "radius")
		sides := rapid.SliceOfN(rapid.Int32Range(int32(2*radius+1), 7), 1, 3).Draw(t, "sides")
		ranks, count := 1, 1
		for _, side := range sides {
			ranks, count = ranks*int(side), count*(2*radius+1)
		}
		rank := rapid.IntRange(0, ranks-1).Draw(t, "rank")
		n := onGrid(rank, sides, radius)
		if distinct := slices.Compact(slices.Sorted(slices.Values(n.sources))); len(distinct) != count-1 || slices.Contains(distinct, int32(rank)) {
			t.Fatalf("the sources are %v", n.sources)
		}
		for i, source := range n.sources {
			if got := onGrid(int(source), sides, radius).destinations[n.places[i]]; int(got) != rank {
				t.Fatalf("block %d of rank %d is for rank %d", n.places[i], source, got)
			}
		}
	})
}

func TestFilesOfPairs(t *testing.T) {
	for _, text := range []string{"#c\n0,1\n2,30\n", "#NAME, RANK\n0,1\n2,30 #REF!", "\ufeff\r\n 0 , 1 # c\r\n2\t30", "\n\"0\";\"1\"\n2;30;\n\n"} {
		if got, err := parsePairs(strings.NewReader(text), "A,B"); err != nil || !reflect.DeepEqual(got, []numberPair{{0, 1, 2}, {2, 30, 3}}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"": "no line", "# c\n": "no line", "0,1\n2\n": "line 2", "0,1,2": "line 1", "-1,2": "line 1", "1.5,2": "line 1", "1,2147483648": "line 1",
		"0,1\n#REF!,2": "line 2 begins with #REF!", "0,1\n\"#N/A\";2": "#N/A", "#DIV/0!\n0,1": "#DIV/0!", "#NAME?,1\n0,1": "#NAME?", "0,#REF!": "line 1",
		"from,to\n0,1": `line 1 is "from,to"`, strings.Repeat("\x00", 1<<17): "too long", strings.Repeat("\n", mostLines+1): "the limit",
	} {
		if _, err := parsePairs(strings.NewReader(text), "A,B"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", text, err, want)
		}
	}
	for want, err := range map[string]error{
		"line 2 names rank 3":               checkEdges([]numberPair{{0, 1, 1}, {3, 1, 2}}, 3),
		"line 3 repeats the edge of line 1": checkEdges([]numberPair{{0, 1, 1}, {1, 0, 2}, {0, 1, 3}}, 3),
		"lines 2 and 1 overlap":             checkBlocks([]numberPair{{4, 1, 1}, {0, 5, 2}}),
		"the length 0":                      checkBlocks([]numberPair{{4, 0, 1}}),
		"<nil>":                             checkBlocks([]numberPair{{5, 1, 1}, {0, 5, 2}, {2, 0, 3}}),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
