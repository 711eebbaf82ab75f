package scripttest

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilterCannotPassOnWhatIsMissing(t *testing.T) {
	const document = `{"name": "a", "n": 2, "none": [], "list": [{"n": 1}, {"n": 2}]}`
	for filter, want := range map[string]string{
		`.name != "" and .n < 3 and .n + 1 >= 3`:      "<nil>",
		`.gone == null and .name != null`:             "<nil>",
		`.list | length == 2 and all(.n > 0)`:         "<nil>",
		`.list[] | has("n")`:                          "<nil>",
		`(.gone == "a") == false`:                     "<nil>",
		`.n as $l | .list[0].n as $r | $r < $l`:       "<nil>",
		`def small: . < 3; "\(.n | small)" == "true"`: "<nil>",
		`.gone != ""`:     `a value is missing in .gone != ""`,
		`.gone < 1`:       "a value is missing",
		`.n >= .gone`:     "a value is missing",
		`.n + .gone == 2`: "a value is missing",
		`if .n then [.list[] | .gone <= 1] | any end`: "a value is missing",
		`.name > 0`:                              "the types differ",
		`.n != "2"`:                              "the types differ",
		`.gone == .lost`:                         "both values are missing",
		`.gone | length == 0`:                    "length of a missing value",
		`.gone | has("n") | not`:                 "has of a missing value",
		`.none | all`:                            "all of nothing",
		`.none | all(.n > 0)`:                    "all of nothing",
		`all(.list[] | select(.n > 5); .n == 7)`: "all of nothing",
		`.none[] | true`:                         "gives nothing",
		`.list[].n == 1`:                         "gives false",
		`.list | all(.n == 1)`:                   "gives false",
		`.name`:                                  "gives a",
	} {
		if got := fmt.Sprint(checkFilter(filter, document)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", filter, got, want)
		}
	}
}
