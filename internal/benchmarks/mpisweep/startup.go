package mpisweep

import (
	"fmt"

	"gobench/cgo"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var ranksJoined = bench.Metric{Name: "ranks", Unit: "ranks"}

// startup returns the two tests of a job's start.
func startup() []measure.Benchmark {
	declare := func(name, summary string, metrics []bench.Metric, row func(*bench.Sheet, *record.Result)) measure.Benchmark {
		return measure.Benchmark{
			Declaration: bench.Declaration{Name: name, Group: bench.MPIStart, Summary: summary, Needs: "MPI", Metrics: metrics, Table: bench.Table{Row: row}},
			Join:        measure.MPI,
			Run: func(r *measure.Run) error {
				r.Emit(greetAll(r, len(metrics) > 1))
				return nil
			},
		}
	}
	return []measure.Benchmark{
		declare("mpi_init", "Time of MPI_Init", []bench.Metric{bench.Time, ranksJoined}, printInit),
		declare("mpi_hello", "Start MPI, and count the ranks", []bench.Metric{ranksJoined}, printHello),
	}
}

// greetAll checks that the job is whole: each rank must hear from the one before it.
func greetAll(r *measure.Run, timed bool) record.Result {
	library := r.All.Job.(job.MPI).Library
	res := record.Result{Metrics: map[string]record.Metric{ranksJoined.Name: ranksJoined.Exactly(float64(r.Size))}}
	if timed {
		seconds := library.InitTime.Seconds()
		res.Metrics[bench.Time.Name] = r.All.Collect(measure.Samples{Times: []float64{seconds}, Mean: seconds, Batch: 1, Operations: 1}).Time()
	}

	r.Phase("greeting the next rank")
	numbers, before := cgo.StageCopy([]float64{float64(r.Rank), -1}), (r.Rank+r.Size-1)%r.Size
	defer cgo.Free(numbers)
	r.Must(library.Sendrecv(numbers[:1], (r.Rank+1)%r.Size, numbers[1:], before))
	var wrong error
	if numbers[1] != float64(before) {
		wrong = fmt.Errorf("rank %d sent its number, and %v arrived", before, numbers[1])
	}
	measure.SetVerdict(&res, r.All.Agree(wrong))
	return res
}

func printInit(s *bench.Sheet, row *record.Result) {
	if own := row.Metrics[bench.Time.Name].Ranks; s.Require(own != nil) {
		osu.Title(s, "MPI Init Test")
		s.Printf("nprocs: %.0f, min: %d ms, max: %d ms, avg: %d ms\n",
			row.Metrics[ranksJoined.Name].Value, int64(1e3*own.Min), int64(1e3*own.Max), int64(1e3*own.Mean))
	}
}

func printHello(s *bench.Sheet, row *record.Result) {
	osu.Title(s, "MPI Hello World Test")
	s.Printf("This is a test with %.0f processes\n", row.Metrics[ranksJoined.Name].Value)
}
