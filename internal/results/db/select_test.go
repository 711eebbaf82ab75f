package db_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/results/db"
	"gobench/internal/results/record"
)

// workspace holds four runs of one launch, and then a sweep in which each launch measures two sizes.
func workspace(t *testing.T) *db.Store {
	dir := t.TempDir()
	add := func(id string, labels map[string]string, variables ...string) {
		r := record.New([]string{"gobench"}, "table", labels)
		stored, _ := record.Stored(dir)
		r.ID, r.Status, r.Started = id, record.OK, time.Unix(int64(1e9+len(stored)), 0)
		for part, value := range variables {
			params := record.Values{}
			if len(variables) > 1 {
				r.Swept, params["$TLS"] = []string{"$TLS"}, record.Text(value)
				r.Parts = append(r.Parts, record.Part{Launch: record.Launch{Ranks: part + 1}, Nodes: []record.Node{{}}, Started: r.Started.Add(time.Duration(part))})
			} else {
				r.Env["UCX_TLS"] = value
			}
			for _, size := range []int{8, 1024} {
				res := record.Result{Bench: "b", Point: part, Part: part, Valid: true, Metrics: map[string]record.Metric{"time": {Value: 1}}}
				res.Params = record.Values{"size": record.Int(size), "message_size": record.Text("8:1K"), "mode": record.Text("fast")}
				for name, v := range params {
					res.Params[name] = v
				}
				if value == "broken" {
					res.Valid, res.Metrics, res.Error, r.Status = false, nil, "it broke", record.Failed
				}
				r.Results = append(r.Results, res)
			}
		}
		j, err := record.Begin(dir, r)
		if err == nil {
			_, err = j.Finish(r)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	add("2aaaaaaa", map[string]string{"mpi": "open", "rack": "1", "bios": "2.1"}, "sm")
	add("bbbbbbbb", map[string]string{"mpi": "open", "rack": "2", "bios": "2.10"}, "tcp")
	add("cccccccc", map[string]string{"mpi": "mpich", "rack": "2", "odd": "a:b=c,d"}, "tcp")
	add("dddddddd", map[string]string{"v": "1..2", "at": "12:30"}, "sm")
	add("eeeeeeee", map[string]string{"size": "8", "mode": "fast"}, "tcp", "sm,self", "tcp", "broken")
	s, err := db.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestSelectors(t *testing.T) {
	s := workspace(t)
	// A run is shown by the last letter of its id, and its count of results.
	for word, want := range map[string]string{
		"last~3..last~1":            "b2 c2 d2",
		"last~1..last~3":            "b2 c2 d2",
		"2..c":                      "a2 b2 c2",
		"last..last":                "e8",
		"mpi=open,rack=2":           "a2 b2 c2",
		"mpi=open:rack=2":           "b2",
		"mpi=open:rack=2,last~1":    "b2 d2",
		"mpi=open:bios=2.1":         "a2",
		"rack=1,d":                  "a2 d2",
		"last~4..last:rack=2":       "b2 c2",
		"last~4..last:UCX_TLS=sm":   "a2 d2",
		"odd=a:b=c,d":               "c2",
		"odd=a:b=c,d:size=8":        "c1",
		"v=1..2":                    "d2",
		"at=12:30:size=1KiB":        "d1",
		"last:TLS=tcp":              "e4",
		"last:$TLS=sm,self":         "e2",
		"last:TLS=sm,self,cccccc":   "c2 e2",
		"last:TLS=tcp,last":         "e8",
		"last:TLS=tcp,last:ranks=2": "e6",
		"last:ranks=[1, 2]":         "e4",
		"last:message-size=8:1K":    "e8",
		"last:mode=fast":            "e8",
		"last:label.size=8":         "e8",
		"last:param.size=8:TLS=tcp": "e2",

		"last:size=8":         "size could be label.size or param.size",
		"last:TLS=ib":         `the values of TLS are tcp, "sm,self", broken`,
		"last:ranks=1,2":      "the values of ranks are 1, 2, 3, 4",
		"last:tls=tcp":        "it can be narrowed by $TLS, mode, size, bench",
		"last:TLS":            "after the colon, write name=value",
		"mpi=mpich:rack=1":    "nothing in mpi=mpich has rack=1; the values of rack are 2",
		"mpi=intel":           "the values of mpi are mpich, open",
		"TLS=tcp":             "as in last:TLS=tcp",
		"last~5..last":        "there is no last~5",
		"last~2..":            "needs both of its ends",
		"f..last":             `begins with "f"`,
		"../missing.json":     "no file has that name",
		"last:TLS=tcp,fffff0": `begins with "fffff0"`,
	} {
		runs, err := s.Load(word)
		var got []string
		for _, r := range runs {
			got = append(got, fmt.Sprint(r.ID[7:], len(r.Results)))
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", word, got, err, want)
		}
	}
}

func load(t *testing.T, s *db.Store, word string) (runs []*record.Record, launches []string) {
	runs, err := s.Load(word)
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range runs[0].ByLaunch() {
		launches = append(launches, l.ID)
	}
	return runs, launches
}

func TestSelectionHasItsOwnSettingAndStatus(t *testing.T) {
	s := workspace(t)
	runs, _ := load(t, s, "last:TLS=sm,self")
	if r := runs[0]; r.Status != record.OK || len(r.Parts) != 1 || r.Launch.Ranks != 2 || r.Setting(&r.Results[0]).Launch.Ranks != 2 || r.Results[0].Point != 1 {
		t.Errorf("%+v", r)
	}
	if runs, _ = load(t, s, "last:TLS=broken"); runs[0].Status != record.Failed || runs[0].Error != "it broke" {
		t.Errorf("%+v", runs[0])
	}
}

func TestLaunchesOfSelections(t *testing.T) {
	s := workspace(t)
	_, all := load(t, s, "last")
	if _, some := load(t, s, "last:TLS=tcp"); len(all) != 3 || !slices.Equal(some, []string{all[0], all[2]}) {
		t.Errorf("a whole launch must keep its id: %v of %v", some, all)
	}
	for _, run := range []string{"last", "last~1"} {
		_, small := load(t, s, run+":param.size=8")
		_, large := load(t, s, run+":param.size=1K")
		if slices.ContainsFunc(small, func(id string) bool { return slices.Contains(large, id) }) {
			t.Errorf("two settings of one launch share an id: %v and %v", small, large)
		}
	}
}

// Any join of conditions holds the results of its terms, each once, and overlaps another just where they share one.
func TestJoinedSelections(t *testing.T) {
	s, random := workspace(t), rand.New(rand.NewPCG(1, 2))
	draw := func() ([]*record.Record, map[[2]int64]bool) {
		var terms []string
		want := map[[2]int64]bool{}
		for range 1 + random.IntN(3) {
			point, size := random.Int64N(4), []int64{8, 1024}[random.IntN(2)]
			terms, want[[2]int64{point, size}] = append(terms, fmt.Sprintf("last:point=%d:param.size=%d", point, size)), true
		}
		runs, _ := load(t, s, strings.Join(terms, ","))
		r := runs[0]
		if len(runs) != 1 || len(r.Results) != len(want) || slices.ContainsFunc(r.Results, func(res record.Result) bool {
			return !want[[2]int64{int64(res.Point), res.Params["size"].Int()}] || r.Setting(&res).Launch.Ranks != res.Point+1
		}) {
			t.Fatalf("%v gives %+v", terms, r.Results)
		}
		return runs, want
	}
	for range 30 {
		a, inA := draw()
		b, inB := draw()
		shared := false
		for result := range inA {
			shared = shared || inB[result]
		}
		if got := record.OnBothSides(a, b) != ""; got != shared {
			t.Errorf("%s and %s: on both sides is %v", a[0].Selection, b[0].Selection, got)
		}
	}
}
