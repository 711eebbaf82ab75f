package record

import (
	"slices"
	"strings"
)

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

// JobCase is the case of a check's results that judge all hosts together, as on the time of a barrier.
const JobCase = "job"

// Finding is what a check said of a host, or of all hosts together.
type Finding struct {
	Verdict, Reason string // as the table has them: "slow", and why
	Exclude         bool   // the host is in --exclude
}

// Finding returns what a result says, and whether it is a verdict at all.
func (res *Result) Finding() (Finding, bool) {
	if res.Case != "verdict" && res.Case != JobCase {
		return Finding{}, false
	}
	f := Finding{res.Info["verdict"].String(), res.Info["reason"].String(), res.Info["exclude"].Bool()}
	return f, f.Verdict != ""
}

// Unjudged is the verdict on what could not be judged.
const Unjudged = "no verdict"

// OK reports whether all was judged, and nothing fell short.
func (f Finding) OK() bool { return f.Verdict == "ok" }

// Unmeasured reports whether a test could not run, or other work disturbed it.
func (f Finding) Unmeasured() bool { return strings.HasPrefix(f.Verdict, "not measured") }

// Faulty reports whether the machine was found at fault. A finding that is neither this nor OK leaves that open.
func (f Finding) Faulty() bool {
	return f.Exclude && !f.Unmeasured() && f.Verdict != Unjudged || slices.Contains([]string{"slow", "differs", "bad link", "wrong data"}, f.Verdict)
}

// String is the finding as the table has it.
func (f Finding) String() string { return strings.TrimSuffix(f.Verdict+": "+f.Reason, ": ") }

// longestDrainReason has room for a fault and its cause.
const longestDrainReason = 160

// cutOff ends a reason that is longer.
const cutOff = " ..."

// DrainReason returns why the host should be drained, or "" unless it is itself at fault. The text is one short
// line of ASCII, without a character that a shell or scontrol would act on.
func (f Finding) DrainReason() string {
	if !f.Exclude || !f.Faulty() {
		return ""
	}
	// A cause is worth more than further figures that fell short.
	parts := strings.Split("gobench: "+f.String(), "; ")
	cause := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "likely cause") })
	for ; cause > 1 && len(plainText(parts[:cause+1])) > longestDrainReason-len(cutOff); cause-- {
		parts = slices.Delete(parts, cause-1, cause)
	}
	reason := plainText(parts)
	if len(reason) > longestDrainReason {
		reason = reason[:strings.LastIndexByte(reason[:longestDrainReason-len(cutOff)+1], ' ')] + cutOff // a number is never cut
	}
	return reason
}

func plainText(parts []string) string {
	return strings.Join(strings.Fields(strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune(".,:%/+-_", c) {
			return c
		}
		return ' '
	}, strings.Join(parts, ", "))), " ")
}

// Judge sets the verdict, once the status is known. fellShort says that the run, or a part of it, ended
// with exit code 4. A journal or a record without a verdict does not tell that, so the results count too.
func (r *Record) Judge(fellShort bool) {
	judged, complete := false, r.Status == OK
	for i := range r.Results {
		if f, ok := r.Results[i].Finding(); ok {
			judged, complete = true, complete && f.OK()
			fellShort = fellShort || f.Faulty()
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
