package manual

import (
	"fmt"
	"regexp"
	"strings"
)

// free are the parts of an output that depend on the machine: how a page writes each, and what it
// stands for.
var free = [][2]string{
	{`…`, `.*`},
	{`\b[0-9a-f]{16}\b`, `[0-9a-f]{16}`}, // a run's id
	{`\bnode\d+\b`, `\S+`},
	{`\bx86_64\b`, `\w+`},
	{`\bL[123]\b`, `\S+`},
	{`\b(?:avx512|avx2)(?:-\w+)?`, `[\w-]+`},
	{`\d+(?:\.\d+)?(?:e[-+]\d+)?`, `\d+(?:\.\d+)?(?:e[-+]\d+)?`},
	{` +`, ` *`},
}

var anyFree = func() *regexp.Regexp {
	var groups []string
	for _, f := range free {
		groups = append(groups, "("+f[0]+")")
	}
	return regexp.MustCompile(strings.Join(groups, "|") + "|.")
}()

func linePattern(line string) (pattern string) {
	if line == "…" {
		return `(?:.*\n)*`
	}
	for _, match := range anyFree.FindAllStringSubmatch(line, -1) {
		part := regexp.QuoteMeta(match[0])
		for i, f := range free {
			if match[i+1] != "" {
				part = f[1]
			}
		}
		pattern += part
	}
	return pattern + `\n`
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// sameShape holds an output against the one that a page shows. A line of … stands for any lines.
func sameShape(shown, output string) error {
	printed, pattern := strings.Join(append(filledLines(output), ""), "\n"), `\A`
	for _, line := range filledLines(shown) {
		if pattern += linePattern(line); !regexp.MustCompile(pattern).MatchString(printed) {
			return fmt.Errorf("the output lacks a line like %q at its place:\n%s", line, output)
		}
	}
	if !regexp.MustCompile(pattern + `\z`).MatchString(printed) {
		return fmt.Errorf("the output goes on beyond what is shown:\n%s", output)
	}
	return nil
}
