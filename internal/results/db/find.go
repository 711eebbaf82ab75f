package db

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// Filter picks runs. All of its conditions must hold.
type Filter struct {
	Benches, Hosts  []string
	Params, Labels  []string // name=value, or a name alone
	Status, Verdict string
	Since, Until    time.Time // Until is not included
	// Limit keeps that many of the newest runs, or of the Oldest; 0 keeps all.
	Limit  int
	Oldest bool
}

// where returns the conditions. Users' text goes into the arguments only, which database/sql takes as any.
func (f Filter) where() (clause string, args []any) {
	clause = `started IS NOT NULL`
	has := func(kind, name string, values ...string) {
		clause += ` AND EXISTS (SELECT 1 FROM facts WHERE facts.run = runs.run AND kind = ? AND name = ?`
		args = append(args, kind, name)
		if len(values) > 0 {
			clause += ` AND value IN (?` + strings.Repeat(`, ?`, len(values)-1) + `)`
		}
		for _, v := range values {
			args = append(args, v)
		}
		clause += `)`
	}
	for _, name := range f.Benches {
		has(benchFact, "", name)
	}
	for _, host := range f.Hosts {
		has(hostFact, "", host)
	}
	for _, label := range f.Labels {
		parts := strings.SplitN(label, "=", 2)
		has(labelFact, parts[0], parts[1:]...)
	}
	for _, param := range f.Params {
		parts := strings.SplitN(param, "=", 2)
		if len(parts) == 2 {
			parts = append(parts[:1], spellings(parts[1])...)
		}
		has(paramFact, strings.ReplaceAll(parts[0], "-", "_"), parts[1:]...)
	}
	if f.Status != "" {
		clause, args = clause+` AND status = ?`, append(args, f.Status)
	}
	if f.Verdict != "" {
		has(verdictFact, "", f.Verdict)
	}
	if !f.Since.IsZero() {
		clause, args = clause+` AND started >= ?`, append(args, f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		clause, args = clause+` AND started < ?`, append(args, f.Until.UnixMilli())
	}
	return clause, args
}

// List returns the runs that a filter picks, oldest first.
func (s *Store) List(f Filter) (found []Summary, err error) {
	clause, args := f.where()
	order, limit := "DESC", f.Limit
	if f.Oldest {
		order = "ASC"
	}
	if limit == 0 {
		limit = -1
	}
	query := fmt.Sprintf(`SELECT json FROM runs JOIN summaries USING (run) WHERE %s ORDER BY started %s, id %[2]s LIMIT ?`, clause, order)
	err = s.query(func(index *sql.DB) error {
		rows, err := column(index, query, append(args, limit)...)
		found = make([]Summary, len(rows))
		for i, row := range rows {
			err = cmp.Or(err, json.Unmarshal([]byte(row), &found[i]))
		}
		return err
	})
	if !f.Oldest {
		slices.Reverse(found)
	}
	return found, err
}

// Resolve returns the id that a word means: its beginning, `last`, or `last~N` for the N-th before that.
func (s *Store) Resolve(word string) (string, error) {
	if rest, ok := strings.CutPrefix(word, "last"); ok {
		back, err := strconv.Atoi(strings.TrimPrefix(rest, "~"))
		if rest == "" || err == nil && rest[0] == '~' && back >= 0 && back < 1<<30 {
			found, err := s.List(Filter{Limit: back + 1})
			if err != nil {
				return "", err
			}
			if len(found) <= back {
				return "", fault.Usagef("there is no %s: %s holds %s", word, s.Dir, number.Plural(len(found), "run"))
			}
			return found[0].ID, nil
		}
	}
	if s.paths[word] != "" {
		return word, nil
	}
	var ids []string
	for id := range s.paths {
		if word != "" && strings.HasPrefix(id, strings.ToLower(word)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	const mostNamed = 20
	switch {
	case len(ids) == 0:
		return "", fault.Usagef("no run in %s begins with %q, and no file has that name; see gobench db list", s.Dir, word)
	case len(ids) > mostNamed:
		return "", fault.Usagef("%q could be any of %d runs: %s, …", word, len(ids), strings.Join(ids[:mostNamed], ", "))
	case len(ids) > 1:
		return "", fault.Usagef("%q could be any of these runs: %s", word, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// safeIDLength is how much of an id cannot be a slip.
const safeIDLength = 6

// ResolveToDelete is Resolve, but refuses a beginning so short that a slip could match it.
func (s *Store) ResolveToDelete(word string) (string, error) {
	id, err := s.Resolve(word)
	if err != nil && (strings.ContainsAny(word, "=,") || runRange.MatchString(word)) {
		return "", fault.Usagef("%q is no id; runs are deleted whole and one by one, by id, last or last~N", word)
	}
	if err == nil && len(word) < safeIDLength && word != id && !strings.HasPrefix(word, "last") {
		return "", fault.Usagef("%q is too short to delete by; give at least %d characters of the id, such as %s", word, safeIDLength, id)
	}
	return id, err
}

// Problems name the files that were passed over. The workspace's own are known once a query has been made.
func (s *Store) Problems() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.problems, s.elsewhere))))
}

// Files returns where some runs are stored.
func (s *Store) Files(runs []Summary) (paths []string) {
	for _, run := range runs {
		paths = append(paths, s.paths[run.ID])
	}
	return paths
}

// FilesAt returns the path itself if it is a file, and the runs of a workspace or of its runs folder.
func FilesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, fault.With(fault.Usage, err)
	}
	stored, err := record.Stored(path)
	if err == nil && len(stored) == 0 && filepath.Base(path) == "runs" {
		stored, err = record.Stored(filepath.Dir(filepath.Clean(path)))
	}
	if err == nil && len(stored) == 0 {
		err = fault.Usagef("%s is no workspace with runs in it", path)
	}
	return slices.Sorted(maps.Values(stored)), err
}
