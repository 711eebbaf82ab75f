package measure

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// Display is a Reporter that can tell the user how far a run is. What it writes wakes other processes, such as
// a launcher or sshd. So it is called only where untimed work follows, and never by Timing or between samples.
type Display interface {
	// Show reports whether it wrote anything. lasting is about how long no further call will come, or 0.
	Show(status string, lasting time.Duration) bool
}

// Show tells the user what happens next. Untimed work, such as a warm-up, must follow it.
func (r *Run) Show(what string) { r.show(what, 0) }

func (r *Run) show(what string, lasting time.Duration) bool {
	display, ok := r.reporter.(Display)
	if !ok || r.Rank != 0 {
		return false
	}
	return display.Show(strings.TrimSuffix(strings.Join(append(slices.Clone(r.steps), what), ", "), ", "), lasting)
}

// showAndSettle gives the processes that pass a line on the time to do so. Only rank 0 waits, so the ranks must meet
// before they time anything, as they do in the sampler and in Sample.
func (r *Run) showAndSettle(what string, lasting time.Duration) {
	if r.show(what, lasting) {
		time.Sleep(5 * time.Millisecond)
	}
}

// Steps counts from 0 to n-1, and shows each step as "size 3 of 23". The ranks must meet in each step before they time
// anything. Within the steps, phases are not shown: they change too often, and too near to the samples.
func (r *Run) Steps(n int, noun string) iter.Seq[int] {
	return func(yield func(int) bool) {
		outer := r.steps
		defer func() { r.steps = outer }()
		for i := range n {
			if n > 1 {
				r.steps = append(slices.Clone(outer), fmt.Sprintf("%s %d of %d", noun, i+1, n))
			}
			r.showAndSettle("", 0)
			if !yield(i) {
				return
			}
		}
	}
}

// forecast tells how long the samples of a plan will take, since nothing is shown while they are taken.
type forecast struct {
	run   *Run
	what  string
	count int
	each  time.Duration // of a sample of every series; 0 if it is not known
	next  time.Duration // when to tell again
}

// before is called with the samples done, before some more are taken.
func (f *forecast) before(done, more int) {
	const worthTelling = 2 * time.Second
	left := time.Duration(min(float64(f.count-done)*float64(f.each), 1<<62))
	if left < worthTelling || Now() < f.next {
		return
	}
	f.next = Now() + time.Second
	status := fmt.Sprintf("timing %s, sample %d of %d, about %v left", f.what, done+1, f.count, left.Round(time.Second))
	f.run.showAndSettle(status, time.Duration(more)*f.each)
}
