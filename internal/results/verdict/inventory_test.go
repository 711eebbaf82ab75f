package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// changes turn a healthy host into another, by a letter.
var changes = map[rune]func(*Inventory){
	'.': func(*Inventory) {},
	'c': func(h *Inventory) { h.Cores, h.CPUs = h.Cores-1, h.CPUs-2 },
	's': func(h *Inventory) { h.CPUs = h.Cores },
	'n': func(h *Inventory) { h.NUMANodes *= 4 },
	'l': func(h *Inventory) { h.Cache /= 2 },
	'i': func(h *Inventory) { h.Features = h.Features[:1] },
	'm': func(h *Inventory) { h.Memory -= h.Memory / 16 },
	'M': func(h *Inventory) { h.Memory *= 4 },
	'p': func(h *Inventory) { h.Processor, h.Cores, h.CPUs, h.Memory = "old", 16, 16, 64<<30 },
	'?': func(h *Inventory) { *h = Inventory{Name: h.Name, Processor: h.Processor} },
}

func fleet(letters string) (hosts []Inventory) {
	for i, letter := range letters {
		h := Inventory{fmt.Sprint("n", i), "new", 64, 128, 2, 32 << 20, 256 << 30, []string{"avx2", "avx512f"}}
		changes[letter](&h)
		hosts = append(hosts, h)
	}
	return hosts
}

// marks writes D for a host that differs, ? for one in doubt, and a dot for any other.
func marks(findings []Finding) (text string) {
	for _, f := range findings {
		text += map[State]string{unseen: ".", Unjudged: "?", Differs: "D"}[f.State]
	}
	return text
}

func TestInventories(t *testing.T) {
	for _, c := range []struct{ name, baseline, now, want, reason string }{
		{"a core offline", "", "c...", "D...", "63 cores, where 3 peers have 64 cores"},
		{"SMT off", "", "s..", "D..", "no SMT, where 2 peers have 2 threads per core"},
		{"SMT on", "", ".ss", "D..", "2 threads per core, where 2 peers have no SMT"},
		{"another NUMA layout", "", "n...", "D...", "8 NUMA nodes, where 3 peers have 2 NUMA nodes"},
		{"a DIMM of 16", "", "m...", "D...", "240.0 GiB of memory, where 3 peers have 256.0 GiB of memory"},
		{"one of each fault", "", "csnlim", "DDDDDD", ""},
		{"more memory", "", "M...", "....", ""},
		{"two against two", "", "cc..", "??..", "63 cores, where 2 peers have 64 cores (if that is meant, give --allow cores or --baseline)"},
		{"two settings, twice each", "", "ss..", "????", ""},
		{"most have fewer cores", "", "cccc...", "????...", ""},
		{"another model", "", "p...", "....", ""},
		{"two models", "", "ppp..c", ".....D", ""},
		{"unknown facts", "", "?...", "....", ""},
		{"all changed", "...", "ccc", "DDD", "63 cores, where the baseline has 64 cores"},
		{"a lone host changed", ".", "m", "D", ""},
		{"known differences", "csm...", "csm...", "......", ""},
		{"repairs", "csm...", "......", "......", ""},
		{"a large host shrank", "M...", "....", "D...", ""},
		{"new hosts", "..", "...sm", "...DD", ""},
		{"a model that the baseline lacks", "ppp", "...c", "...D", ""},
	} {
		findings := Rule{Earlier: fleet(c.baseline)}.Inventories(fleet(c.now))
		if marks(findings) != c.want || c.reason != "" && !slices.Equal(findings[0].Reasons, []string{c.reason}) {
			t.Errorf("%s: got %v, want %s and %q", c.name, findings, c.want, c.reason)
		}
	}
	if got := marks(Rule{Allowed: []string{"memory", "smt"}}.Inventories(fleet("msc.."))); got != "..D.." {
		t.Errorf("with memory and smt allowed: got %s", got)
	}
}

func TestOddHostsAreNamedAndNoOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var healthy, falseAlarms, planted, misses int
	for range 1000 {
		letters := slices.Repeat([]rune{'.'}, 3+random.IntN(30))
		for range random.IntN((len(letters) + 1) / 2) {
			letters[random.IntN(len(letters))] = rune("csnlimM"[random.IntN(7)])
		}
		letters = append(letters, slices.Repeat([]rune{'p'}, random.IntN(5))...)
		hosts := fleet(string(letters))
		for i := range hosts {
			hosts[i].Memory -= random.Int64N(hosts[i].Memory / 100)
		}
		var rule Rule
		if random.IntN(2) == 0 {
			rule.Earlier = fleet("......")
		}
		for i, f := range rule.Inventories(hosts) {
			if slices.Contains([]rune(".Mp"), letters[i]) {
				healthy++
				if f.State != unseen {
					falseAlarms++
				}
			} else {
				planted++
				if f.State != Differs {
					misses++
				}
			}
		}
	}
	t.Logf("%d false alarms on %d healthy hosts; %d misses of %d faults", falseAlarms, healthy, misses, planted)
	if falseAlarms+misses > 0 {
		t.Fail()
	}
}
