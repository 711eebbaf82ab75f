// Package surface has only a test, which holds gobench to what it has promised its users.
package surface

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to "+listFile)

const (
	listFile = "promised.txt"
	preface  = `# What gobench promises for good. Each of the owners above a paragraph has all of its items.
# A name that ends in * stands for every benchmark of this list that begins so.
# go test ./internal/surface -update adds what is new. It removes nothing, and neither may anyone once
# a release has carried it.
`
	lineWidth = 120
)

// promise is one thing that an owner has: a package's function, a command's flag, a document's field.
type promise struct{ owner, item string }

type promises map[promise]bool

func (p promises) add(owner string, items ...string) {
	for _, item := range items {
		p[promise{owner, item}] = true
	}
}

// without returns those that the others lack.
func (p promises) without(others promises) promises {
	rest := maps.Clone(p)
	maps.DeleteFunc(rest, func(one promise, _ bool) bool { return others[one] })
	return rest
}

// families returns the benchmarks under each name with a *.
func (p promises) families() map[string][]string {
	members := map[string][]string{}
	for one := range p {
		if words := strings.Fields(one.item); words[0] == "benchmark" {
			for i, letter := range words[1] {
				if letter == '_' {
					members[words[1][:i+1]+"*"] = append(members[words[1][:i+1]+"*"], words[1])
				}
			}
		}
	}
	return members
}

// String folds the items that have the same owners into one paragraph.
func (p promises) String() string {
	owners := map[string][]string{}
	for one := range p {
		owners[one.item] = append(owners[one.item], one.owner)
	}
	items, families := map[string][]string{}, p.families()
	for item, all := range owners {
		for _, family := range slices.Sorted(maps.Keys(families)) { // the wider first
			rest := slices.DeleteFunc(slices.Clone(all), func(owner string) bool { return slices.Contains(families[family], owner) })
			if folded := len(all) - len(rest); folded > 1 && folded == len(families[family]) {
				all = append(rest, family)
			}
		}
		slices.Sort(all)
		heading := wrap(all)
		items[heading] = append(items[heading], item)
	}
	var text strings.Builder
	for _, heading := range slices.Sorted(maps.Keys(items)) {
		slices.Sort(items[heading])
		text.WriteString("\n" + heading + "\n\t" + strings.Join(items[heading], "\n\t") + "\n")
	}
	return text.String()
}

func wrap(owners []string) string {
	lines := []string{owners[0]}
	for _, owner := range owners[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(owner)+2 < lineWidth {
			*last += ", " + owner
		} else {
			lines = append(lines, owner)
		}
	}
	return strings.Join(lines, "\n")
}

func parse(text string) promises {
	p := promises{}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		var owners []string
		for line := range strings.SplitSeq(paragraph, "\n") {
			if item, indented := strings.CutPrefix(line, "\t"); indented {
				for _, owner := range owners {
					p.add(owner, item)
				}
			} else if line != "" && line[0] != '#' {
				owners = append(owners, strings.Split(line, ", ")...)
			}
		}
	}
	families := p.families()
	for one := range maps.Clone(p) {
		for _, member := range families[one.owner] {
			delete(p, one)
			p.add(member, one.item)
		}
	}
	return p
}

func TestPromisesAreKept(t *testing.T) {
	have := promises{}
	have.addCommands()
	have.addBenchmarks()
	have.addDocuments()
	have.addPackages(t, "../..")
	have.addHeader(t, "../user/gobench_kernel.h")

	text, err := os.ReadFile(listFile)
	if err != nil && (!*update || !errors.Is(err, fs.ErrNotExist)) {
		t.Fatal(err)
	}
	promised := parse(string(text))
	if broken := promised.without(have); len(broken) > 0 {
		t.Errorf("These were promised, and are gone or have changed. Put them back; if no release has carried them, delete them from %s.\n%s", listFile, broken)
	}
	if *update {
		maps.Copy(promised, have)
		if err := os.WriteFile(listFile, []byte(preface+promised.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if fresh := have.without(promised); len(fresh) > 0 {
		t.Errorf("These are new. If they are meant to stay for good, run: go test ./internal/surface -update\n%s", fresh)
	}
}

func TestAListShowsWhatOneOwnerHasLost(t *testing.T) {
	before := promises{}
	for _, owner := range []string{"a_1", "a_2", "db list", strings.Repeat("b", lineWidth)} {
		before.add(owner, "--shared", "func F(int, int)", "--only-"+owner)
	}
	before.add("gobench", "benchmark a_1", "benchmark a_2 = a_1")
	after := maps.Clone(before)
	delete(after, promise{"a_2", "--shared"})
	if got := parse(preface + before.String()).without(after).String(); got != "\na_2\n\t--shared\n" || !strings.Contains(before.String(), "a_*") {
		t.Errorf("lost: %q", got)
	}
	if unread := before.without(parse(before.String())); len(unread) > 0 {
		t.Errorf("not read back: %s", unread)
	}
}
