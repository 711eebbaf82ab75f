package sweep

import "strings"

// Quote writes a value so that ParsePairs and ParseDim read it back as one.
func Quote(value string) string {
	switch {
	case value != "" && !strings.ContainsAny(value, `,"'`):
		return value
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	}
	return `"` + value + `"`
}
