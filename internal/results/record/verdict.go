package record

import "slices"

// Verdict says what a check or a suite made of the machine. Status only says whether it was measured.
type Verdict string

// The verdicts on a run.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	NoVerdict Verdict = "none" // it was asked for none, or could not judge everything
)

// Verdicts are all of them, as users type them.
var Verdicts = []string{string(Pass), string(Fail), string(NoVerdict)}

// HostVerdict returns what a check said of a host, such as "slow", or "" for any other result.
func (res *Result) HostVerdict() string {
	if res.Case != "verdict" {
		return ""
	}
	return res.Info["verdict"].String()
}

// Judge sets the verdict, once the status is known. fellShort says that the run, or a part of it, ended
// with exit code 4. A journal or a record without a verdict does not tell that, so the results count too.
func (r *Record) Judge(fellShort bool) {
	judged, complete := false, r.Status == OK
	for i := range r.Results {
		if said := r.Results[i].HostVerdict(); said != "" {
			judged, complete = true, complete && said == "ok"
			fellShort = fellShort || slices.Contains([]string{"slow", "differs", "bad link", "wrong data"}, said)
		}
	}
	if r.Suite != nil {
		for _, s := range r.Suite.Scores {
			judged = judged || s.AtLeast != nil || s.AtMost != nil
			fellShort = fellShort || s.Short()
		}
	}
	switch {
	case fellShort || judged && r.Status == Invalid:
		r.Verdict = Fail
	case judged && complete:
		r.Verdict = Pass
	default:
		r.Verdict = NoVerdict
	}
}
