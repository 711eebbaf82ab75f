package harness

import (
	"testing"

	"gobench/internal/base/fault"
	"gobench/internal/platform/launch"
)

const sigterm = fault.Signal + 15

func TestDecide(t *testing.T) {
	const failed, usage = fault.Failed, fault.Usage
	for name, c := range map[string]struct {
		situation
		want ending
	}{
		"done":            {situation{cause: finished, code: fault.Short, canRelease: true}, ending{code: fault.Short}},
		"done, on rank 3": {situation{cause: finished, rank: 3}, ending{}},
		"doctor alone":    {situation{cause: finishedAlone, code: failed}, ending{code: failed}},
		"doctor alone under srun": {
			situation{cause: finishedAlone, code: failed, canRelease: true}, ending{pause: grace, action: releaseRanks, code: failed}},

		"bad usage": {situation{cause: refused, code: usage}, ending{announce: forJob, code: usage}},
		"bad usage on rank 1 of Open MPI": {
			situation{cause: refused, code: usage, rank: 1, launcher: launch.OpenMPI}, ending{wait: turn(1), announce: forRank, code: usage}},
		"bad usage on another host of Hydra": {
			situation{cause: refused, code: usage, rank: 4, launcher: launch.Hydra, firstOnHost: true, canAbort: true}, ending{}},
		"bad usage at joining under srun": {
			situation{cause: notJoined, code: usage, rank: 4, launcher: launch.Slurm, firstOnHost: true, canRelease: true}, ending{}},

		"no library on rank 0 of Hydra": {
			situation{cause: notJoined, code: failed, canAbort: true}, ending{announce: forJob, pause: drain, action: abortLauncher, code: failed}},
		"no library on rank 2 of Hydra": {
			situation{cause: notJoined, code: failed, rank: 2, canAbort: true},
			ending{wait: turn(2), announce: forRank, pause: drain, action: abortLauncher, code: failed}},
		"no library on rank 0 of srun": {
			situation{cause: notJoined, code: failed, canRelease: true}, ending{announce: forJob, pause: grace, action: releaseRanks, code: failed}},
		"no library on a host's first rank of srun": {
			situation{cause: notJoined, code: failed, rank: 4, firstOnHost: true, canRelease: true},
			ending{announce: forRank, pause: turn(4), action: releaseRanks, code: failed}},
		"no library on a later rank of srun": {
			situation{cause: notJoined, code: failed, rank: 5, canRelease: true},
			ending{wait: turn(5) + grace/2, announce: forRank, action: releaseRanks, code: failed}},
		"no library on a host's first rank, and no scancel": {
			situation{cause: notJoined, code: failed, rank: 4, launcher: launch.Slurm, firstOnHost: true}, ending{announce: forRank, code: failed}},
		"no library on a later rank, and no scancel": {situation{cause: notJoined, code: failed, rank: 5, launcher: launch.Slurm}, ending{}},
		"released": {situation{cause: released, code: failed, canRelease: true}, ending{code: failed, skipHandlers: true}},

		"signal":           {situation{cause: halted, code: sigterm}, ending{deadline: 2 * grace, announce: forJob, code: sigterm, skipHandlers: true}},
		"signal on rank 9": {situation{cause: halted, code: sigterm, rank: 9}, ending{wait: grace, code: sigterm, skipHandlers: true}},
		"stall on rank 9": {
			situation{cause: halted, code: failed, rank: 9}, ending{wait: turn(9), announce: forRank, code: failed, skipHandlers: true}},
		"signal to a supervisor": {
			situation{cause: halted, code: sigterm, hasChild: true},
			ending{deadline: 2*grace + grace/4, announce: forJob, action: stopChild, code: sigterm, skipHandlers: true}},

		"panic before the library is up": {situation{cause: failedAlone, code: failed}, ending{announce: forJob, code: failed, skipHandlers: true}},
		"library's error on rank 0": {
			situation{cause: failedAlone, code: failed, hasLibrary: true},
			ending{announce: forJob, pause: drain, action: abortLibrary, code: failed, skipHandlers: true}},
		"library's error on rank 1": {
			situation{cause: failedAlone, code: failed, rank: 1, hasLibrary: true},
			ending{wait: turn(1), yields: true, announce: forRank, pause: drain, action: abortLibrary, code: failed, skipHandlers: true}},
	} {
		if got := decide(c.situation); got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

// These rules hold in every situation of a failure.
func TestNoRankCutsRankZeroShort(t *testing.T) {
	for _, why := range []cause{refused, notJoined, halted, failedAlone} {
		for _, code := range []int{fault.Failed, fault.Usage, fault.Invalid, sigterm} {
			for _, kind := range []launch.Kind{launch.OpenMPI, launch.Hydra, launch.Slurm} {
				for bits := range 16 {
					s := situation{
						cause: why, code: code, launcher: kind,
						firstOnHost: bits&1 != 0, hasLibrary: bits&2 != 0, canAbort: bits&4 != 0, canRelease: bits&8 != 0,
					}
					if e := decide(s); e.announce != forJob || e.wait != 0 || e.code != code {
						t.Errorf("rank 0 does not report at once in %+v: %+v", s, e)
					}
					s.rank = 1
					e := decide(s)
					if endsJob := e.action != none || kind == launch.OpenMPI; endsJob && e.wait+e.pause < grace {
						t.Errorf("rank 0 has no time to store its record in %+v: %+v", s, e)
					}
				}
			}
		}
	}
}
