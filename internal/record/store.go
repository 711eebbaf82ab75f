package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A workspace holds runs/ID.json for each finished run, and runs/ID.journal for each that is running
// or was killed. No file is shared between runs, so nothing needs a lock.
const (
	runsFolder    = "runs"
	recordSuffix  = ".json"
	journalSuffix = ".journal"
)

// Workspace returns the folder in which runs are stored: the one named, else $GOBENCH_WORKSPACE, else
// gobench under the XDG data directory.
func Workspace(named string) (string, error) {
	if named != "" {
		return named, nil
	}
	if dir := os.Getenv("GOBENCH_WORKSPACE"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "gobench"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "gobench"), err
}

// entry is one line of a journal. A head replaces everything but the parts and the results.
type entry struct {
	Head   *Record `json:"head,omitempty"`
	Result *Result `json:"result,omitempty"`
	Part   *Part   `json:"part,omitempty"`
	Index  int     `json:"index,omitempty"` // of the part
}

// Journal keeps a run's finished results on disk while it runs.
type Journal struct {
	file *os.File
	stem string // the path without its suffix
}

// Begin starts the journal of a run.
func Begin(workspace string, r *Record) (*Journal, error) {
	dir := filepath.Join(workspace, runsFolder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	j := &Journal{stem: filepath.Join(dir, r.ID)}
	var err error
	if j.file, err = os.OpenFile(j.stem+journalSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, err
	}
	if err := j.Head(r); err != nil {
		return nil, errors.Join(err, j.file.Close(), os.Remove(j.file.Name()))
	}
	return j, nil
}

// Head notes the present state of everything but the parts and the results.
func (j *Journal) Head(r *Record) error {
	head := *r
	head.Parts, head.Results = nil, nil
	return json.NewEncoder(j.file).Encode(entry{Head: &head})
}

// Part notes a launch that is new or has changed.
func (j *Journal) Part(index int, p *Part) error {
	return json.NewEncoder(j.file).Encode(entry{Part: p, Index: index})
}

// Add notes a finished result.
func (j *Journal) Add(result *Result) error {
	return json.NewEncoder(j.file).Encode(entry{Result: result})
}

// Finish replaces the journal with the record and returns its path. Whenever it is killed or fails,
// one of the two is there and whole.
func (j *Journal) Finish(r *Record) (string, error) {
	// A launcher may follow its SIGTERM with SIGKILL before the record is synced, so the status goes
	// to the journal first. Should that fail, the record can still succeed.
	_ = j.Head(r)
	_ = j.file.Close()
	path, draft := j.stem+recordSuffix, j.stem+".tmp"
	f, err := os.Create(draft)
	if err != nil {
		return "", err
	}
	if err = errors.Join(r.WriteJSON(f), f.Sync(), f.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return "", err
	}
	return path, os.Remove(j.stem + journalSuffix)
}

// Read opens a record, or the journal of a run that has not finished.
func Read(path string) (*Record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := new(Record)
	if strings.HasSuffix(path, journalSuffix) {
		err = replay(data, r)
	} else {
		err = json.Unmarshal(data, r)
	}
	switch {
	case r.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this gobench reads up to %d; use a newer one", path, r.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	case r.Format < 1:
		return nil, fmt.Errorf("%s is not a gobench record", path)
	}
	return r, nil
}

// replay applies a journal's lines to r. A last line without its end was cut off by a kill.
func replay(data []byte, r *Record) error {
	results := []Result{}
	var parts []Part
	for line := range bytes.Lines(data) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		var e entry
		err := json.Unmarshal(line, &e)
		if e.Head != nil {
			*r = *e.Head
		}
		if err != nil {
			return err
		}
		if e.Part != nil {
			parts = append(parts[:min(max(e.Index, 0), len(parts))], *e.Part)
		}
		if e.Result != nil {
			results = append(results, *e.Result)
		}
	}
	r.Parts, r.Results = parts, results
	return nil
}
