package mpisweep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
)

// ends are the memories of the job's lower and upper half, and so of the two ends of a pair.
type ends [2]gpu.Kind

var onHost = ends{gpu.OnHost, gpu.OnHost}

func (e ends) String() string { return string(e[0] + " " + e[1]) }

func (e ends) managed() bool { return e[0].Managed() || e[1].Managed() }

var (
	accelerator = bench.Parsed(bench.Param{
		Name: "accelerator", Short: "d", Help: "put the buffers on an NVIDIA GPU: cuda (the same as D D) or managed (the same as MD MD)",
	}, parseAccelerator)
	buffers = bench.Parsed(bench.Param{
		Name: "buffers",
		Help: "where the buffers are, as one word for each half of the ranks: H (host), D (GPU), " +
			"MD or MH (managed, on the GPU or the host); the two words may also follow the flags (default H H)",
	}, parseEnds)
)

func parseAccelerator(text string) (ends, error) {
	switch word := strings.ToLower(strings.TrimSpace(text)); word {
	case "cuda":
		return ends{gpu.OnDevice, gpu.OnDevice}, nil
	case "managed":
		return ends{gpu.ManagedOnDevice, gpu.ManagedOnDevice}, nil
	case "rocm", "openacc", "sycl":
		return ends{}, fmt.Errorf("%s is not supported; gobench puts buffers only on NVIDIA's GPUs, with cuda or managed", word)
	}
	return ends{}, fmt.Errorf("%q is neither cuda nor managed", text)
}

func parseEnds(text string) (e ends, err error) {
	kinds := map[string]gpu.Kind{"H": gpu.OnHost, "D": gpu.OnDevice, "MD": gpu.ManagedOnDevice, "MH": gpu.ManagedOnHost, "M": gpu.ManagedOnHost}
	if words := strings.Fields(strings.ReplaceAll(text, ",", " ")); len(words) == 2 {
		e = ends{kinds[words[0]], kinds[words[1]]}
	}
	if slices.Contains(e[:], "") {
		return e, fmt.Errorf("%q is not two of H, D, MD and MH, as in D D", text)
	}
	return e, nil
}

// readBuffers takes the words after the flags.
func readBuffers(words []string) ([]bench.Setting, error) {
	if len(words) == 0 {
		return nil, nil
	}
	text := strings.Join(words, " ")
	if _, err := parseEnds(text); err != nil {
		return nil, fmt.Errorf("unexpected argument %q; only two of H, D, MD and MH, as in D D, may follow the flags, and percentiles are attached, as in -z50,99", text)
	}
	return []bench.Setting{{Name: buffers.Name, Text: text}}, nil
}

func wantedEnds(a bench.Args) ends { return cmp.Or(buffers.Get(a), accelerator.Get(a), onHost) }

func checkBuffers(a bench.Args) error {
	if a.Given(gpu.Ordinals) && wantedEnds(a) == onHost {
		return errors.New("--device is for buffers on a GPU; add -d cuda")
	}
	return nil
}

// selectingGPU returns a Join that first selects the rank's GPU, if a point needs one.
func selectingGPU(join func(job.Site, []bench.Args) (job.Job, error)) func(job.Site, []bench.Args) (job.Job, error) {
	return func(s job.Site, points []bench.Args) (job.Job, error) {
		if i := slices.IndexFunc(points, func(a bench.Args) bool { return wantedEnds(a) != onHost }); i >= 0 {
			gpu.SelectEarly(points[i], s.Launcher.LocalRank)
		}
		return join(s, points)
	}
}

// placement is where a sweep's buffers lie.
type placement struct {
	ends  ends
	gpu   *gpu.Messages // nil on a rank whose buffers are the host's
	block []byte
}

// openGPUsAll settles where the buffers lie, and makes the point's parameters say just that: -d cuda and
// D D are one point in a comparison, and a figure of host memory never passes for a GPU's.
func (s *sweep) openGPUsAll() (err error) {
	r := s.Run
	s.ends = wantedEnds(r.Args)
	if s.ends != onHost && !s.ends.managed() && !r.Given(accelerator) {
		r.Phase("looking for a GPU")
		if !r.All.Any(gpu.Present()) { // ReFrame also passes D D to OSU's builds for CPUs
			r.Warnf("buffers are in host memory, although %s asks for a device's", s.ends)
			s.ends = onHost
		}
	} else if s.ends == onHost && r.Given(buffers) {
		r.Notef("buffers are in host memory")
	}
	r.Args = r.With(accelerator, "").With(buffers, "")
	if s.ends == onHost {
		return nil
	}
	r.Args = r.With(buffers, s.ends.String())
	if s.threaded {
		return fault.Usagef("mpi_%s has its buffers only in host memory; leave out -d, or give H H", s.name)
	}
	if offCache.Get(r) == autoCache {
		return fault.Usagef("--off-cache auto goes by the host's caches; with buffers on a GPU, give the size of its L2 cache")
	}
	var info record.Values
	end := min(1, s.Rank/(s.Size/2))
	if s.class == fanned {
		end = map[bool]int{false: 1}[s.Origin] // the first word is the senders'
	}
	s.gpu, info, err = gpu.OpenForMessagesAll(r, s.ends[end])
	if err != nil {
		return err
	}
	maps.Copy(s.Info, info)
	r.Notef("buffers are %s, on %s", s.ends, info[record.InfoGPU])
	if winOptions.Get(r) == "allocate" {
		r.Args = r.With(winOptions, "create")
		r.Notef("the window is made with MPI_Win_create, as MPI_Win_allocate gives host memory")
	}
	return r.All.Agree(s.library.RequireCUDA())
}

// hostBytes is how much of a block of that size needs room in host memory.
func (s *sweep) hostBytes(bytes int64) int64 {
	if s.gpu != nil && !s.ends.managed() {
		return 0
	}
	return bytes
}

// allocateBlockAll returns the memory for all of a rank's buffers, which only s.buffer may touch.
func (s *sweep) allocateBlockAll(bytes int64) (block []byte, free func(), err error) {
	if s.gpu != nil {
		s.block, free, err = s.gpu.Alloc(bytes, "ask for less with -m")
	} else {
		host, err := memory.Alloc(bytes, memory.Policy{SmallPages: !hugePages.Get(s.Run)})
		s.Run.Must(err)
		s.block, free = host.Bytes, host.Free
	}
	if s.ends == onHost {
		return s.block, free, nil
	}
	if err = s.Run.All.Agree(err); err != nil && free != nil {
		free()
	}
	return s.block, free, err
}

// buffer gives access to a part of the block, or to the window.
func (s *sweep) buffer(memory []byte) commsweep.Buffer {
	if s.gpu == nil {
		return commsweep.Host(memory)
	}
	return commsweep.On(s.gpu, memory)
}

// returningPages makes every operation of a loop on managed memory begin with the pages where they were
// asked for. Otherwise a library that copies with the CPU would move them once, and MD would measure MH.
func (s *sweep) returningPages(loop measure.Loop) measure.Loop {
	if !s.ends.managed() {
		return loop
	}
	one := make([]float64, 1)
	return func(seconds []float64, batch int) error {
		clear(seconds)
		for i := range len(seconds) * batch {
			if s.gpu != nil {
				s.gpu.Return(s.block)
			}
			if err := loop(one, 1); err != nil {
				return err
			}
			seconds[i/batch] += one[0]
		}
		return nil
	}
}

// titleOf adds OSU's mark of GPU buffers to the title: "MPI-CUDA Latency Test", "MPI_Put-CUDA Latency Test".
// OSU's programs for many pairs have no such mark, and parsers search for their whole titles.
func (t *test) titleOf(layout string, row *record.Result) string {
	if row.Params[buffers.Name].String() == "" || t.class == manyPairs && layout == osu.Layout {
		return t.title
	}
	return strings.Replace(t.title, " ", "-CUDA ", 1)
}
