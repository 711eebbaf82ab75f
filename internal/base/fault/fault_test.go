package fault

import "testing"

func TestSuggest(t *testing.T) {
	for word, want := range map[string]string{"nn": " (did you mean n?)", "NTests": " (did you mean ntest?)", "x": "", "elephant": ""} {
		if got := Suggest(word, []string{"n", "pin", "ntest"}); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
