package measure

import (
	"fmt"
	"runtime/debug"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// Reporter is the harness, as a Run sees it.
type Reporter interface {
	// Progress restarts the time-out. A phase that is not empty names what happens from now on.
	Progress(phase string)
	Note(text string)
	Emit(record.Result)
}

// Run is one point of a benchmark on one rank. Only rank 0's notes, warnings and results count, so
// all ranks can run the same code.
type Run struct {
	*job.Roster
	bench.Args
	Rank, Size int
	Site       job.Site
	All        AllRanks

	reporter Reporter
	warnings []string
	inCache  map[string]bool // the texts of CacheWarningf
	timing   bool
	steps    []string // where the run is, in each loop of Steps
	sampling bool     // in MeasureInTurns, which shows its own progress
	crowded  bool     // as the last Placement
}

// AllRanks has the collective calls: every rank must make them, in the same order.
type AllRanks struct {
	*job.Group
	run *Run
}

// NewRun is for the harness.
func NewRun(g *job.Group, roster *job.Roster, site job.Site, args bench.Args, reporter Reporter) *Run {
	r := &Run{Roster: roster, Args: args, Rank: g.Rank, Size: g.Size, Site: site, reporter: reporter, inCache: map[string]bool{}}
	r.All = AllRanks{g, r}
	return r
}

// Alone returns the calls of All for a job of this rank alone, which others need not join.
func (r *Run) Alone() AllRanks { return AllRanks{job.NewGroup(job.Lone{}, r.All.Fatal), r} }

// Must ends the job on an error that the other ranks cannot be told of, such as a library's.
func (r *Run) Must(err error) { r.All.Must(err) }

// Phase names what happens next, in words that complete "no progress while …".
func (r *Run) Phase(what string) { r.enter(what, false) }

// Timing is Phase with the garbage collector off until the next Phase. The sampler turns it off by itself.
func (r *Run) Timing(what string) { r.enter(what, true) }

func (r *Run) enter(what string, timing bool) {
	r.reporter.Progress(what)
	if what != "" && !timing && !r.sampling && r.steps == nil {
		r.Show(what)
	}
	if timing && !r.timing {
		debug.SetGCPercent(-1) // waits for a collection under way
	} else if r.timing && !timing {
		debug.SetGCPercent(100)
	}
	r.timing = timing
}

// Progress restarts the time-out. Call it between samples; it is cheap and does not allocate.
func (r *Run) Progress() { r.reporter.Progress("") }

// Notef tells the user something on stderr, once.
func (r *Run) Notef(format string, args ...any) { r.reporter.Note(fmt.Sprintf(format, args...)) }

// CacheWarningf returns the text of a warning that the data may lie in cache, for Warnf or a result.
func (r *Run) CacheWarningf(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	r.inCache[text] = true
	return text
}

// IsCacheWarning tells those warnings from others, for a caller that chooses the sizes and warns by itself.
func (r *Run) IsCacheWarning(text string) bool { return r.inCache[text] }

// Warnf adds a warning to every result that the point emits from now on. Say what the user can do about it.
func (r *Run) Warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
		r.reporter.Note("warning: " + text)
	}
}

// Emit reports a result, with the point's parameters under its own, and ends any Timing. One that has
// metrics must be Valid or say in Error what the check found, and the run then exits with code 3.
// What cannot run here is emitted with Skipped set.
func (r *Run) Emit(res record.Result) {
	r.Phase("")
	if r.Rank != 0 {
		return
	}
	bench.Describe(&res, r.Args)
	res.Warnings = append(append([]string{}, r.warnings...), res.Warnings...)
	r.reporter.Emit(res)
}

// where says where a rank runs: "rank 1 (node7, socket 0, CPU 3)". It is for rank 0.
func (r *Run) where(rank int) string {
	place := r.Places[rank]
	if place.Pinned == "" {
		return fmt.Sprintf("rank %d (%s, not pinned within CPUs %s)", rank, r.HostOf(rank), place.Mask)
	}
	return fmt.Sprintf("rank %d (%s, socket %s, CPU %s)", rank, r.HostOf(rank), place.Sockets, place.Pinned)
}
