package cli

import (
	"regexp"
	"strings"
	"testing"

	families "gobench/internal/benchmarks"
	"gobench/internal/measure"
)

func TestOverviewFitsOneScreen(t *testing.T) {
	lines := strings.Split(strings.TrimSuffix(overview, "\n"), "\n")
	if len(lines) > 45 {
		t.Errorf("it has %d lines", len(lines))
	}
	for _, line := range lines {
		if len(line) > 80 {
			t.Errorf("%q has %d columns", line, len(line))
		}
	}
}

func TestOverviewNamesEveryCommand(t *testing.T) {
	for _, cmd := range Commands(measure.NewList(families.All())).Commands() {
		if cmd.GroupID == tools && !strings.Contains(overview, "  gobench "+cmd.Name()+" ") {
			t.Errorf("it lacks %s", cmd.Name())
		}
	}
}

func TestAdviceNamesWhatExists(t *testing.T) {
	in := &invocation{benchmarks: measure.NewList(families.All())}
	_, advice, _ := strings.Cut(overview, "\n")
	for _, choices := range quantities {
		for _, c := range choices {
			advice += c.line + "\n"
		}
	}
	for _, line := range regexp.MustCompile(`gobench ([a-z]\S*(?: \S+)*)`).FindAllStringSubmatch(advice, -1) {
		words := strings.Fields(line[1])
		cmd, flags, err := in.commands(words).Find(words)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(flags)
		}
		if err != nil || !cmd.HasParent() {
			t.Errorf("%s: no such command, or %v", line[0], err)
		}
	}
	for _, topic := range topics {
		if len(selectListings(in.listings(), []string{topic})) == 0 {
			t.Errorf("no benchmark matches %s", topic)
		}
	}
}
