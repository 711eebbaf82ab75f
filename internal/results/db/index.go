// Package db finds the runs of a workspace. The record files are the truth; SQLite is only an index
// over them, which can be deleted at any time.
package db

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"gobench/internal/results/record"
)

// Locks on cluster file systems fail and hang, so the index takes none. Each user has one, which is
// never changed in place: whoever finds it stale brings a copy up to date and renames that over it.
// Of two who do so at once, either wins, and the next reader adds what the winner missed.
const schema = `
CREATE TABLE IF NOT EXISTS runs (
	run INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL,
	problem TEXT, started INTEGER, status TEXT);
CREATE TABLE IF NOT EXISTS summaries (run INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS facts (
	run INTEGER, kind TEXT, name TEXT, value TEXT, PRIMARY KEY (run, kind, name, value)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_time ON runs (started, id);`

// revision counts the changes to what the index keeps of a run. Rows of another revision are read anew.
const revision = 5

// Store is a workspace's runs.
type Store struct {
	Dir string
	// problems name its files that cannot be read, and elsewhere those of other workspaces.
	problems, elsewhere []string
	paths               map[string]string // by id
	index               *sql.DB           // nil until it is needed
	scratch             string            // to remove on closing
}

// Open lists the runs of a workspace, which need not exist.
func Open(workspace string) (*Store, error) {
	dir, err := record.Workspace(workspace)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	paths, err := record.Stored(dir)
	return &Store{Dir: dir, paths: paths}, err
}

// Close releases the index.
func (s *Store) Close() {
	if s.index != nil {
		_ = s.index.Close()
	}
	if s.scratch != "" {
		_ = os.Remove(s.scratch)
	}
	s.index, s.scratch = nil, ""
}

func connect(path, options string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err == nil {
		db.SetMaxOpenConns(1) // a second connection could open a newer file of the same name
	}
	return db, err
}

// stamps identify the state of each file. They hold the release, since another may read a file otherwise.
func (s *Store) stamps() map[string]string {
	stamps, version := make(map[string]string, len(s.paths)), record.ThisBuild().Version
	for id, path := range s.paths {
		if info, err := os.Stat(path); err == nil { // a journal may have just become a record
			stamps[id] = fmt.Sprint(version, " ", revision, " ", info.Size(), " ", info.ModTime().UnixNano())
		}
	}
	return stamps
}

// stale returns the ids whose rows in an index are missing, outdated or without a file.
func stale(index *sql.DB, stamps map[string]string) ([]string, error) {
	rows, err := column(index, `SELECT id || '/' || stamp FROM runs`) // an id is a file's name, so it has no slash
	var ids []string
	missing := maps.Clone(stamps)
	for _, row := range rows {
		id, stamp, _ := strings.Cut(row, "/")
		delete(missing, id)
		if stamps[id] != stamp {
			ids = append(ids, id)
		}
	}
	return slices.AppendSeq(ids, maps.Keys(missing)), err
}

// column runs a query whose rows are one text each.
func column(index *sql.DB, query string, args ...any) (texts []string, err error) {
	rows, err := index.Query(query, args...)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		var text string
		err = rows.Scan(&text)
		texts = append(texts, text)
	}
	return texts, cmp.Or(err, rows.Err(), rows.Close())
}

// query runs f on an index that is up to date. If that fails, the index is built anew and f runs again.
func (s *Store) query(f func(*sql.DB) error) (err error) {
	for _, reuse := range []bool{true, false} {
		err = nil
		if s.index == nil {
			err = s.refresh(reuse)
		}
		if err == nil {
			s.problems, err = column(s.index, `SELECT problem FROM runs WHERE started IS NULL`)
			err = cmp.Or(err, f(s.index))
		}
		if err == nil {
			return nil
		}
		s.Close()
	}
	return fmt.Errorf("cannot index %s: %w", s.Dir, err)
}

func (s *Store) refresh(reuse bool) error {
	path, stamps := filepath.Join(s.Dir, fmt.Sprintf("index-%d.sqlite", os.Getuid())), s.stamps()
	if old, err := connect(path, "mode=ro&immutable=1"); reuse && err == nil {
		if ids, err := stale(old, stamps); err == nil && len(ids) == 0 {
			s.index = old
			return nil
		}
		_ = old.Close()
	}
	// A workspace that is read-only or full, or none at all, gets an index for this command alone.
	removeOldDrafts(s.Dir)
	var err error
	for _, dir := range []string{s.Dir, os.TempDir()} {
		err = s.draft(dir, path, reuse, stamps)
		if err == nil {
			if dir == s.Dir && os.Rename(s.scratch, path) == nil {
				s.scratch = ""
			}
			return nil
		}
		s.Close()
	}
	return err
}

const draftPrefix = ".gobench-index-"

// removeOldDrafts removes the drafts that killed commands have left.
func removeOldDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), draftPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// draft makes s.index a file in dir that is up to date, starting from a copy of the old one.
func (s *Store) draft(dir, old string, reuse bool, stamps map[string]string) error {
	f, err := os.CreateTemp(dir, draftPrefix+"*")
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	s.scratch = f.Name()
	if from, err := os.Open(old); err == nil {
		if reuse {
			_, err = io.Copy(f, from)
		}
		if err := errors.Join(err, from.Close()); err != nil {
			return err
		}
	}
	s.index, err = connect(s.scratch, "nolock=1&_pragma=journal_mode(off)&_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	if _, err := s.index.Exec(schema); err != nil {
		return err
	}
	ids, err := stale(s.index, stamps)
	if err != nil {
		return err
	}
	return cmp.Or(s.update(ids, stamps), f.Sync())
}

// update reads the files of some ids, several at a time, and replaces their rows.
func (s *Store) update(ids []string, stamps map[string]string) error {
	tx, err := s.index.Begin()
	if err != nil {
		return err
	}
	w := writer{tx: tx, statements: map[string]*sql.Stmt{}}
	var readers sync.WaitGroup
	for part := range slices.Chunk(ids, 1+len(ids)/min(runtime.GOMAXPROCS(0), 8)) {
		readers.Go(func() {
			for _, id := range part {
				r, err := record.Read(s.paths[id])
				w.replace(id, stamps[id], r, err)
			}
		})
	}
	readers.Wait()
	return cmp.Or(w.err, tx.Commit())
}

// writer keeps its first error.
type writer struct {
	mu         sync.Mutex
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// do returns the number of the row that it inserted.
func (w *writer) do(statement string, args ...any) (row int64) {
	if w.statements[statement] == nil && w.err == nil {
		w.statements[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err != nil {
		return 0
	}
	result, err := w.statements[statement].Exec(args...)
	w.err = err
	if err == nil {
		row, w.err = result.LastInsertId()
	}
	return row
}

func (w *writer) replace(id, stamp string, r *record.Record, unread error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.do(`DELETE FROM facts WHERE run = (SELECT run FROM runs WHERE id = ?)`, id)
	w.do(`DELETE FROM summaries WHERE run = (SELECT run FROM runs WHERE id = ?)`, id)
	w.do(`DELETE FROM runs WHERE id = ?`, id)
	switch {
	case stamp == "" || errors.Is(unread, os.ErrNotExist): // its file is gone
	case unread != nil:
		// Changing a file's permissions changes no stamp, so such a one is tried again each time.
		if _, ofDisk := errors.AsType[*os.PathError](unread); ofDisk {
			stamp = "unread"
		}
		w.do(`INSERT INTO runs (id, stamp, problem) VALUES (?, ?, ?)`, id, stamp, unread.Error())
	default:
		summary, facts := summarise(id, r)
		encoded, _ := json.Marshal(summary) // it has just been read from JSON
		run := w.do(`INSERT INTO runs (id, stamp, started, status) VALUES (?, ?, ?, ?)`, id, stamp, r.Started.UnixMilli(), string(r.Status))
		w.do(`INSERT INTO summaries VALUES (?, ?)`, run, string(encoded))
		for _, f := range facts {
			w.do(`INSERT INTO facts VALUES (?, ?, ?, ?)`, run, f.kind, f.name, f.value)
		}
	}
}
