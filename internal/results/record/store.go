package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"gobench/internal/base/text"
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
	if dir := cmp.Or(named, os.Getenv("GOBENCH_WORKSPACE")); dir != "" {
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
	size int64
	stem string // the path without its suffix
}

// Begin starts the journal of a run.
func Begin(workspace string, r *Record) (*Journal, error) {
	dir := filepath.Join(workspace, runsFolder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	stem := filepath.Join(dir, r.ID)
	file, err := os.OpenFile(stem+journalSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, stem: stem}
	if err := j.Head(r); err != nil {
		return nil, errors.Join(err, j.file.Close(), os.Remove(j.file.Name()))
	}
	return j, nil
}

// Head notes the present state of everything but the parts and the results.
func (j *Journal) Head(r *Record) error {
	head := *r
	head.Parts, head.Results = nil, nil
	return j.write(entry{Head: &head})
}

// Part notes a launch that is new or has changed.
func (j *Journal) Part(index int, p *Part) error { return j.write(entry{Part: p, Index: index}) }

// Add notes a finished result.
func (j *Journal) Add(result *Result) error { return j.write(entry{Result: result}) }

// write adds a line, until the journal is at the limit. That is no error, since the record may still fit
// without its samples; until that is stored, the run reads as incomplete.
func (j *Journal) write(e entry) error {
	var taken matrices
	if e.Result != nil {
		var rest []Result
		rest, taken = takeMatrices([]Result{*e.Result})
		e.Result = &rest[0]
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	line = append(HideSecrets(line), '\n')
	if !taken.fit(line, "", mostBytes-j.size) {
		j.size = mostBytes // no later line may hide the gap
		return nil
	}
	size, err := taken.write(j.file, line, "")
	j.size += size
	return err
}

// Finish replaces the journal with the record and returns its path. Whenever it is killed or fails,
// one of the two is there and whole. A later call replaces the record.
func (j *Journal) Finish(r *Record) (string, error) {
	// A launcher may follow its SIGTERM with SIGKILL before the record is synced, so the status goes
	// to the journal first. Should that fail, the record can still succeed.
	_ = j.Head(r)
	_ = j.file.Close()
	path := j.stem + recordSuffix
	draft, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return "", err
	}
	defer func() { _ = draft.Cleanup() }()
	if err := r.WriteJSON(draft); err != nil {
		return "", err
	}
	if err := draft.CloseAtomicallyReplace(); err != nil {
		return "", err
	}
	if err := os.Remove(j.stem + journalSuffix); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	return path, nil
}

// Stored returns the file of each run in a workspace, by id. A record stands for its journal.
func Stored(workspace string) (map[string]string, error) {
	dir := filepath.Join(workspace, runsFolder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	paths := make(map[string]string, len(entries))
	for _, e := range entries {
		suffix := filepath.Ext(e.Name())
		if id := strings.TrimSuffix(e.Name(), suffix); suffix == recordSuffix || suffix == journalSuffix && paths[id] == "" {
			paths[id] = dir + "/" + e.Name()
		}
	}
	return paths, nil
}

// Remove deletes a run from a workspace.
func Remove(workspace, id string) error {
	for _, suffix := range []string{journalSuffix, recordSuffix} {
		if err := os.Remove(filepath.Join(workspace, runsFolder, id+suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

var validID = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z_-]{0,99}$`)

// Import copies a record or a journal into a workspace, with any fields that this release does not
// know. It reports whether that was new. It replaces nothing but a journal.
func Import(workspace, from string) (added bool, err error) {
	r, data, err := read(from)
	if err != nil {
		return false, err
	}
	if !validID.MatchString(r.ID) {
		return false, fmt.Errorf("%s is damaged: %.40q is no id", from, r.ID)
	}
	if r.Selection != "" {
		return false, fmt.Errorf("%s holds only the results of run %s with %s; import the whole run", from, r.ID, r.Selection)
	}
	stem, suffix := filepath.Join(workspace, runsFolder, r.ID), recordSuffix
	if strings.HasSuffix(from, journalSuffix) {
		suffix = journalSuffix
	}
	switch old, err := Read(stem + recordSuffix); {
	case err == nil && (suffix == journalSuffix || reflect.DeepEqual(old, r)):
		return false, nil
	case !errors.Is(err, fs.ErrNotExist):
		return false, fmt.Errorf("%s differs from the stored run %s; remove that one first to replace it", from, r.ID)
	}
	if old, err := os.Stat(stem + journalSuffix); suffix == journalSuffix && err == nil && old.Size() >= int64(len(data)) {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return false, err
	}
	return true, renameio.WriteFile(stem+suffix, data, 0o666, renameio.WithTempDir(filepath.Dir(stem)))
}

// Read opens a record, or the journal of a run that has not finished.
func Read(path string) (*Record, error) {
	r, _, err := read(path)
	if stem, isJournal := strings.CutSuffix(path, journalSuffix); isJournal && errors.Is(err, fs.ErrNotExist) {
		r, _, err = read(stem + recordSuffix) // it has just finished
	}
	return r, err
}

func read(path string) (*Record, []byte, error) {
	data, err := readLimited(path)
	if err != nil {
		return nil, nil, err
	}
	if strings.HasSuffix(path, journalSuffix) && !bytes.Contains(data, []byte("\n")) {
		return nil, nil, fmt.Errorf("%s holds no run yet: %w", path, fs.ErrNotExist)
	}
	r := new(Record)
	data, err = text.Decode(data)
	data = HideSecrets(data) // an earlier release may have stored some
	if err == nil && strings.HasSuffix(path, journalSuffix) {
		err = replay(data, r)
	} else if err == nil {
		err = json.Unmarshal(data, r)
	}
	var version struct{ Format int }
	if err != nil && json.Unmarshal(data, &version) == nil {
		r.Format = version.Format // a later format may have broken off the reading before it
	}
	switch {
	case r.Format > Format:
		return nil, nil, fmt.Errorf("%s has format %d, and this gobench reads up to %d; use a newer one", path, r.Format, Format)
	case err != nil:
		return nil, nil, fmt.Errorf("%s is damaged: %w", path, err)
	case r.Format < 1 || r.ID == "":
		return nil, nil, fmt.Errorf("%s is not a gobench record", path)
	}
	r.describeOlder()
	return r, data, nil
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
