package record

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestValuesSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Values{
			"i": Int(rapid.Int64().Draw(t, "i")), "f": Float(rapid.Float64Range(-1e15, 1e15).Draw(t, "f")), "big": Float(1e300),
			"s": Text(rapid.String().Draw(t, "s")), "b": Bool(rapid.Bool().Draw(t, "b")), "digits": Text("12"), "null": {},
		}
		data, err := json.Marshal(want)
		var got Values
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s reads back as %v, %v", data, got, err)
		}
	})
}

func TestJournalOpensWhereverItIsCut(t *testing.T) {
	dir, r := t.TempDir(), New([]string{"gobench"}, "table", nil)
	j, err := Begin(dir, r)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"one", "two"} {
		r.Results = append(r.Results, Result{Case: name})
		if err := j.Add(&r.Results[len(r.Results)-1]); err != nil {
			t.Fatal(err)
		}
	}
	whole, _ := os.ReadFile(j.stem + journalSuffix)
	cut := filepath.Join(t.TempDir(), "cut.journal")
	for n := strings.Index(string(whole), "\n") + 1; n <= len(whole); n++ {
		if err := os.WriteFile(cut, whole[:n], 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := Read(cut)
		if want := strings.Count(string(whole[:n]), "\n") - 1; err != nil || got.Status != Incomplete || len(got.Results) != want {
			t.Fatalf("cut at %d: %+v, %v", n, got, err)
		}
	}

	r.Status, r.Verdict = OK, NoVerdict
	path, err := j.Finish(r)
	if err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(filepath.Dir(path))
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, r) || len(left) != 1 {
		t.Errorf("stored %+v, %v, among %v", got, err, left)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{`{"format": 2, "id": 7}`: "has format 2", `{"format": 1, `: "damaged", `{}`: "not a gobench record"} {
		path := filepath.Join(t.TempDir(), "r.json")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestEnvironmentKeepsNoSecrets(t *testing.T) {
	got := Environment([]string{
		"UCX_TLS=sm", "UCX_IB_PKEY=0x8001", "LOADEDMODULES=a:b", "HOME=/h", "SLURM_JWT=x", "FI_AUTH_KEY=x", "OMPI_MCA_orte_precondition_transports=x", "OMPI_MCA_orte_hnp_uri=x",
	})
	if want := map[string]string{"UCX_TLS": "sm", "UCX_IB_PKEY": "0x8001", "LOADEDMODULES": "a:b"}; !reflect.DeepEqual(got, want) {
		t.Errorf("kept %v", got)
	}
}
