package record

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyAHostsOwnFaultDrainsIt(t *testing.T) {
	for f, want := range map[Finding]string{
		{"slow", "flops 20.0% below the median; PCIe x8 (of x16)", true}: "gobench: slow: flops 20.0% below the median, PCIe x8 of x16",
		{"differs", "", true}:                         "gobench: differs",
		{"wrong data", "a[7] is 1, not 2", true}:      "gobench: wrong data: a 7 is 1, not 2",
		{"overheats", "of a later release", true}:     "gobench: overheats: of a later release",
		{"ok", "", false}:                             "",
		{"bad link", "link with n2", false}:           "",
		{"no verdict", "nothing to compare", true}:    "",
		{"not measured", "busy: stress", false}:       "",
		{"not measured", "not enough memory", true}:   "",
		{"slow", strings.Repeat("123456 ", 99), true}: "gobench: slow: " + strings.Repeat("123456 ", 20) + "...",

		{"slow", strings.Repeat("flops 20.0% below the median; ", 9) + "likely cause: boost off", true}: "gobench: slow: " +
			strings.Repeat("flops 20.0% below the median, ", 3) + "likely cause: boost off",
	} {
		if got := f.DrainReason(); got != want {
			t.Errorf("%v: got %q, want %q", f, got, want)
		}
	}
}

func TestDrainReasonIsShortAndPlain(t *testing.T) {
	plain := regexp.MustCompile(`^gobench: slow[\w .,:%/+-]{0,147}$`)
	rapid.Check(t, func(t *rapid.T) {
		reason := strings.Repeat(rapid.String().Draw(t, "reason"), rapid.IntRange(1, 40).Draw(t, "times"))
		if got := (Finding{"slow", reason, true}).DrainReason(); !plain.MatchString(got) {
			t.Fatalf("got %q", got)
		}
	})
}
