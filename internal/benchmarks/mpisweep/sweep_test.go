package mpisweep

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
	"gobench/mpi"
)

const brief = " iterations=3 warmup=1"

// variations returns lines that take a test through its flags.
func variations(t *test) (lines []string) {
	add := func(when bool, settings string) {
		if when {
			lines = append(lines, t.name+brief+" "+settings)
		}
	}
	add(t.isBarrier(), "")
	add(t.hasInPlace(), "message_size=100:100 type=mpi_int in_place=true")
	add(t.has(derivedType), "message_size=100:100 type=mpi_int ddt=vect:3:2")
	if t.form != "" && t.class == collective { // the rest does not depend on the form
		add(t.sweeps(), "message_size=70001:70001")
		add(t.sweeps(), "message_size=0:1 validation=true")
		return lines
	}
	add(t.hasInPlace(), "message_size=70001:70001 in_place=true validation=true")
	add(t.atomic, "type=all")
	add(t.sweeps(), "message_size=0:1")
	add(t.sweeps(), "message_size=4:4 type=mpi_int")
	// These are past every eager limit, and no power of two.
	add(t.sweeps(), "message_size=70001:70001"+map[bool]string{true: " window_size=3"}[t.streams])
	add(t.has(offCache), "message_size=100:100 type=mpi_float off_cache=300")
	add(t.rooted(), "message_size=12:12 root_rank=rotate off_cache=1K")
	add(t.rooted(), "message_size=12:12 root_rank=fixed:1")
	add(t.streams, "message_size=1 window_size=2000")
	add(t.streams && t.class != oneSided, "message_size=5000:5000 buffer_num=multiple")
	add(t.class == manyPairs, "message_size=8:8 num_pairs=1")
	add(t.atomic, "type=all validation=true")
	add(t.sweeps(), "message_size=0:1 validation=true")
	add(t.sweeps(), "message_size=5000:5000 validation=true"+map[bool]string{true: " window_size=3"}[t.streams])
	add(t.rooted(), "message_size=12:12 root_rank=rotate validation=true")
	return lines
}

func (t *test) has(p bench.Declared) bool { return slices.Contains(t.params(), bench.List(p)[0]) }

func syncsOf(t *test) []string {
	if t.flow == mpi.BothWays {
		return activeSync.Choices
	}
	return syncOption.Choices
}

func requireValid(t *testing.T, o outcome) {
	t.Helper()
	for line, results := range o.results {
		for _, res := range results {
			if !res.Valid || len(res.Metrics) == 0 {
				t.Errorf("%s: %s", line, res.Error)
			}
		}
	}
}

func TestEveryTestRunsChecked(t *testing.T) {
	underEach(t, true, func(t *testing.T, l library) {
		// Intel MPI's persistent gather, scatter and allgather give wrong data in a plain C program too, and may abort.
		const faulty = "gather_persistent message_size=70001:70001" + brief
		gather := l.launch(t, 2, false, []string{faulty}).results[faulty][0]
		intel := strings.Contains(gather.Error, "Intel MPI 2021.17 has a fault")
		if !gather.Valid && !intel {
			t.Error(gather.Error)
		}
		for _, ranks := range []int{2, 3} {
			var lines []string
			for _, one := range ordinary {
				switch {
				case intel && mpichCures[one.call] != "":
				case ranks == 3 && (one.class == twoSided || one.class == oneSided):
				case ranks == 2 || l.crowds() && one.form == "":
					lines = append(lines, variations(one)...)
				default:
					lines = append(lines, one.name+brief+" message_size=5000:5000 validation=true"+map[bool]string{true: " window_size=3"}[one.streams])
				}
			}
			// The ranks must also agree on counts that are not given.
			lines = append(lines, "multi_lat message_size=1 budget=0.002", "mbw_mr message_size=1 budget=0.002", "iallreduce message_size=1 budget=0.002 num_test_calls=3",
				"allreduce_persistent message_size=1:2 budget=0.002 in_place=true", "bw_fan_in message_size=1:2 budget=0.002")
			requireValid(t, l.launch(t, ranks, false, lines))
		}
	})
}

func TestEveryWindowAndSynchronisation(t *testing.T) {
	underEach(t, true, func(t *testing.T, l library) {
		var lines []string
		for _, one := range tests {
			for _, kind := range winOptions.Choices {
				for _, sync := range syncsOf(one) {
					if one.class == oneSided {
						lines = append(lines, fmt.Sprintf("%s%s message_size=6:12 win_options=%s sync_option=%s", one.name, brief, kind, sync))
					}
					if one.class == oneSided && kind == winOptions.Default {
						lines = append(lines, fmt.Sprintf("%s%s message_size=6:6 validation=true sync_option=%s", one.name, brief, sync))
					}
				}
			}
		}
		requireValid(t, l.launch(t, 2, false, lines))
	})
}

// A wide job has more ranks than may add to one char.
func TestSumsOnTenRanks(t *testing.T) {
	l := library{mpirun: "mpirun.openmpi"}
	scripttest.Need(t, l.mpirun)
	requireValid(t, l.launch(t, 10, false, []string{"allreduce message_size=5000:5000 type=all" + brief, "reduce_scatter message_size=7:7" + brief}))
}

// account is what a line must do and report, with 24-byte messages, 7 iterations and a warm-up of 2.
type account struct {
	line, call string
	calls      int     // in one iteration, on all ranks
	bytes      int64   // that they send
	steps      float64 // of 10 us, on the tracer's clock, in the time that is reported for it
}

func accounts(ranks int) []account {
	const s, w = 24, 5
	p := int64(ranks)
	degree := min(p-1, 2)
	all := []account{
		{"multi_lat", "Send", ranks / 2 * 2, p / 2 * 2 * s, 1},
		{"mbw_mr window_size=5", "Isend", ranks / 2 * w, p / 2 * w * s, w + 2},
		{"mbw_mr window_size=5 num_pairs=1", "Isend", w, w * s, w + 2},
		{"bw_fan_in window_size=5", "Isend", (ranks - 1) * w, (p - 1) * w * s, w + 2},
		{"bw_fan_out window_size=5", "Isend", (ranks - 1) * w, (p - 1) * w * s, float64((ranks-1)*(w+1) + 1)},
		{"alltoall ddt=vect:4:1", "Alltoall", ranks, p * p * s / 4, 1},
	}
	collectives := []account{
		{"barrier", "Barrier", ranks, 0, 1},
		{"bcast", "Bcast", ranks, s, 1},
		{"reduce", "Reduce", ranks, p * s, 1},
		{"allreduce type=mpi_float", "Allreduce", ranks, p * s, 1},
		{"reduce_scatter type=mpi_int", "Reduce_scatter", ranks, p * s, 1},
		{"gather", "Gather", ranks, p * s, 1},
		{"gatherv type=mpi_int", "Gatherv", ranks, p * s, 1},
		{"scatter", "Scatter", ranks, p * s, 1},
		{"scatterv", "Scatterv", ranks, p * s, 1},
		{"allgather", "Allgather", ranks, p * s, 1},
		{"allgatherv", "Allgatherv", ranks, p * s, 1},
		{"alltoall", "Alltoall", ranks, p * p * s, 1},
		{"alltoallv", "Alltoallv", ranks, p * p * s, 1},
		{"alltoallw type=mpi_int", "Alltoallw", ranks, p * p * s, 1},
		{"reduce_scatter_block", "Reduce_scatter_block", ranks, p * (s / p * p), 1},
		{"neighbor_allgather", "Neighbor_allgather", ranks, p * s, 1},
		{"neighbor_allgatherv", "Neighbor_allgatherv", ranks, p * s, 1},
		{"neighbor_alltoall", "Neighbor_alltoall", ranks, p * degree * s, 1},
		{"neighbor_alltoallv type=mpi_int", "Neighbor_alltoallv", ranks, p * degree * s, 1},
		{"neighbor_alltoallw type=mpi_int", "Neighbor_alltoallw", ranks, p * degree * s, 1},
	}
	for _, a := range collectives {
		all = append(all, a, account{"i" + a.line, "I" + strings.ToLower(a.call), a.calls, a.bytes, 5})
		if name, settings, _ := strings.Cut(a.line, " "); !strings.HasPrefix(name, "neighbor") && name != "reduce_scatter_block" {
			all = append(all, account{name + "_persistent " + settings, a.call + "_init", a.calls, a.bytes, 5})
		}
	}
	if ranks > 2 {
		return all
	}
	return append(all, []account{
		{"latency", "Send", 2, 2 * s, 1},
		{"latency type=mpi_int tail_lat=50", "Send", 2, 2 * s, 1},
		{"bw window_size=5", "Isend", w, w * s, w + 2},
		{"bibw window_size=5", "Isend", 2 * w, 2 * w * s, 2*w + 2},
		{"latency_persistent", "Send_init", 2, 2 * s, 1},
		{"bw_persistent window_size=5", "Send_init", w, w * s, w + 2},
		{"bibw_persistent window_size=5", "Send_init", 2 * w, 2 * w * s, 2*w + 2},
		{"latency_mp", "Send", 2, 2 * s, 1},
		{"bw window_size=5 ddt=vect:5:2", "Isend", w, w * 8, w + 2},
		{"bw window_size=5 ddt=cont", "Isend", w, w * s, w + 2},
		{"latency ddt=indx:" + sample("blocks.csv"), "Send", 2, 2 * 13, 1},
		{"get_acc_latency", "Get_accumulate", 1, s, 3},
		{"get_acc_latency sync_option=flush win_options=allocate", "Get_accumulate", 1, s, 2},
		{"get_acc_latency sync_option=fence", "Get_accumulate", 2, 2 * s, 4.0 / 2},
		{"put_latency", "Put", 1, s, 2},
		{"put_latency sync_option=flush_local", "Put", 1, s, 2},
		{"put_latency sync_option=lock", "Put", 1, s, 3},
		{"put_latency sync_option=lock_all", "Put", 1, s, 3},
		{"put_latency sync_option=fence", "Put", 2, 2 * s, 4.0 / 2},
		{"put_latency sync_option=pscw", "Put", 2, 2 * s, 5.0 / 2},
		{"get_latency", "Get", 1, s, 2},
		{"acc_latency type=mpi_int", "Accumulate", 1, s, 2},
		{"fop_latency type=mpi_int", "Fetch_and_op", 1, 4, 2},
		{"cas_latency", "Compare_and_swap", 1, 1, 2},
		{"put_bw window_size=5", "Put", w, w * s, w + 1},
		{"put_bw window_size=5 sync_option=fence", "Put", w, w * s, w + 2},
		{"get_bw window_size=5 sync_option=pscw", "Get", w, w * s, w + 2},
		{"put_bibw window_size=5", "Put", 2 * w, 2 * w * s, w + 4},
		{"put_bibw window_size=5 sync_option=fence", "Put", 2 * w, 2 * w * s, w + 2},
	}...)
}

func TestWhatIsReportedIsWhatWasDone(t *testing.T) {
	underEach(t, false, func(t *testing.T, l library) {
		l.requireAccounts(t, 2, accounts(2))
		if l.crowds() {
			l.requireAccounts(t, 5, accounts(5))
		}
	})
}

// requireAccounts runs the further lines in the same launch.
func (l library) requireAccounts(t *testing.T, ranks int, all []account, further ...string) outcome {
	t.Helper()
	const timed, warm = 7, 2
	var lines []string
	for _, a := range all {
		lines = append(lines, fmt.Sprintf("%s message_size=24:24 iterations=%d warmup=%d", a.line, timed, warm))
	}
	o := l.launch(t, ranks, true, append(lines, further...))
	for i, a := range all {
		res := o.results[lines[i]][0]
		if !res.Valid {
			t.Errorf("%s: %s", a.line, res.Error)
		}
		_, overlaps := res.Metrics["overlap"]
		made := 1 + warm + timed + 1 // the first and the last are checks
		switch {
		case a.bytes == 0:
			made -= 2 // a barrier is checked outside its loop
		case a.line == "latency_mt":
			made += 2 // a check has a round trip for each thread
		}
		if overlaps {
			made += timed
		}
		calls, bytes := 0, int64(0)
		for rank := range ranks {
			for _, c := range o.trace(t, i, rank, a.call) {
				calls, bytes = calls+1, bytes+c.bytes
			}
		}
		if calls != made*a.calls || bytes != int64(made)*a.bytes {
			t.Errorf("%s on %d ranks made %d calls with %d bytes, want %d with %d", a.line, ranks, calls, bytes, made*a.calls, int64(made)*a.bytes)
		}
		if _, paired := res.Info["pairs"]; res.Info["iterations"].Int() != timed ||
			paired && (res.Info["messages"].Int() != int64(timed*a.calls) || res.Info["bytes"].Int() != timed*a.bytes) {
			t.Errorf("%s on %d ranks reports %v", a.line, ranks, res.Info)
		}
		a.requireFigures(t, res)
	}
	return o
}

func (a account) requireFigures(t *testing.T, res record.Result) {
	t.Helper()
	seconds := a.steps * 10e-6
	want := map[string]float64{"time": seconds}
	if _, streams := res.Metrics["bandwidth"]; streams {
		want = map[string]float64{"bandwidth": float64(a.bytes) / seconds, "message_rate": float64(a.calls) / seconds}
	} else if a.call[0] == 'I' {
		want["overall_time"], want["init_time"], want["compute_time"], want["overlap"] = 60e-6, 10e-6, 50e-6, 80
	}
	for name, figure := range want {
		if m := res.Metrics[name]; !(math.Abs(m.Value/figure-1) <= 1e-3) || !(math.Abs(m.Median/figure-1) <= 1e-3) {
			t.Errorf("%s: %s is %g with a median of %g, want %g", a.line, name, m.Value, m.Median, figure)
		}
	}
}

func TestBuffersAndRootsMoveAsAsked(t *testing.T) {
	const settings = " message_size=64:64 iterations=20 warmup=0"
	cases := []struct {
		line, call      string
		rank            int
		checked, timed  int // distinct buffers
		checks, closest int64
	}{
		{"bw window_size=4", "Irecv", 1, 4, 1, 4, 0},
		{"bw window_size=4 buffer_num=multiple", "Irecv", 1, 4, 4, 4, 4096},
		{"put_bw window_size=4", "Put", 0, 4, 4, 4, 64},
		{"latency off_cache=320", "Send", 0, 1, 10, 1, 192},
		{"allreduce off_cache=320", "Allreduce", 1, 1, 10, 1, 192},
	}
	underEach(t, false, func(t *testing.T, l library) {
		var lines []string
		for _, c := range cases {
			lines = append(lines, c.line+settings)
		}
		o := l.launch(t, 2, true, lines)
		for i, c := range cases {
			buffers := func(calls []call) (addresses []int64) {
				for _, call := range calls {
					addresses = append(addresses, call.buffer)
				}
				slices.Sort(addresses)
				return slices.Compact(addresses)
			}
			calls := o.trace(t, i, c.rank, c.call)
			checked, timed := buffers(calls[:c.checks]), buffers(calls[c.checks:len(calls)-int(c.checks)])
			if len(checked) != c.checked || len(timed) != c.timed || timed[0]%4096 != 0 || timed[len(timed)-1]-timed[0] != int64(c.timed-1)*c.closest {
				t.Errorf("%s is checked on the buffers %x and timed on %x", c.line, checked, timed)
			}
		}

		if !l.crowds() {
			return
		}
		o = l.launch(t, 3, true, []string{"bcast root_rank=rotate message_size=1 iterations=4 warmup=1", "gather root_rank=fixed:2 message_size=1" + brief})
		for i, want := range map[int][]int64{0: {0, 1, 0, 1, 2, 0, 1, 0, 1}, 1: {2, 2, 2, 2, 2, 2}} {
			var roots []int64
			for _, c := range o.trace(t, i, 1, []string{"Bcast", "Gather"}[i]) {
				roots = append(roots, c.root)
			}
			if !slices.Equal(roots, want) {
				t.Errorf("the roots are %v, want %v", roots, want)
			}
		}
	})
}

func TestEveryCheckCanFail(t *testing.T) {
	const timed = "in the last timed iteration, "
	particular := map[string]string{
		"barrier SPOIL=barrier":                                 "MPI_Barrier returned before rank",
		"barrier SPOIL=barrier DAWDLE=12000":                    "MPI_Barrier returned before rank",
		"ibarrier SPOIL=ibarrier":                               "MPI_Ibarrier returned before rank",
		"barrier_persistent SPOIL=barrier_init":                 "MPI_Barrier_init returned before rank",
		"get_acc_latency message_size=8:8 SPOIL=fetch":          "in what was fetched from rank 1",
		"latency message_size=12:12 ddt=vect:4:2 SPOIL=overrun": "byte 6 is 0x01 and should be 0x00",
		"latency message_size=12:12 ddt=vect:4:2 SPOIL=drop":    "byte 0 is 0x00",
		"latency message_size=8:8 SPOIL=overrun":                "the byte after the 8",
		"latency message_size=0 SPOIL=overrun":                  "the byte after the 0",
		"fop_latency SPOIL=fetch":                               "in what was fetched from rank 1",
		"cas_latency SPOIL=fetch":                               "in what was fetched from rank 1",
		"allreduce message_size=8:8 type=mpi_float SPOIL=byte":  "in the sum, byte",
		// Only the last message of the untimed window is spoilt before the timing.
		"bw message_size=8:8 window_size=4 SPOIL=byte SPOIL_FROM=3": ": MPI_Send of 8 bytes: in the message from rank 0, byte 7 is 0x7f",
	}
	underEach(t, false, func(t *testing.T, l library) {
		want := maps.Clone(particular)
		for _, one := range l.share() {
			line := one.name + " message_size=1000:4000 SPOIL=byte" + map[bool]string{true: " window_size=1"}[one.streams]
			if !one.isBarrier() {
				want[line] = one.call + " of "
			}
			if !one.isBarrier() && one.form == "" {
				want[line+" SPOIL_FROM=1"] = timed + one.call
			}
		}
		var lines []string
		for line := range want {
			lines = append(lines, line+brief)
		}
		o := l.launch(t, 2, true, lines)
		for line, words := range want {
			results := o.results[line+brief]
			late := strings.HasPrefix(words, timed)
			if res := results[0]; res.Valid || !strings.Contains(res.Error, words) || strings.Contains(res.Error, timed) != late || len(results) != 1 {
				t.Errorf("%s gives %d results, the first with the error %q; want one with %q", line, len(results), res.Error, words)
			}
		}
	})
}

func TestMegabytesAreWarmedLonger(t *testing.T) {
	const line = "latency message_size=2M:2M iterations=1"
	scripttest.Need(t, "mpirun.mpich")
	o := library{mpirun: "mpirun.mpich", mpicc: "mpicc.mpich"}.launch(t, 2, true, []string{line, line + " warmup=2"})
	for i, warm := range []int{40, 2} {
		if sends := len(o.trace(t, i, 0, "Send")); sends != 1+warm+1+1 {
			t.Errorf("%d sends, want a check, %d to warm up, one timed and a check", sends, warm)
		}
	}
}
