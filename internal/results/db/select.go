package db

import (
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
)

// SelectorHelp says how to name runs, for the help of each command that takes some.
const SelectorHelp = `A RUN is an id or its beginning, last, last~N, a range such as last~7..last~1,
a label as name=value, a record file or a workspace. Commas join several.
RUN:name=value keeps what has that label, parameter or variable, as in
mpi=open:rack=2 or last:UCX_TLS=tcp.`

// Choice is a run's file, and which of its results were chosen.
type Choice struct {
	Path       string
	results    map[int]bool // by their places; nil for the whole run
	conditions []string     // that chose them, as typed
}

// Whole chooses all of each file.
func Whole(paths []string) (choices []Choice) {
	for _, path := range paths {
		choices = append(choices, Choice{Path: path})
	}
	return choices
}

// Read returns the record, narrowed to what was chosen.
func (c Choice) Read() (*record.Record, error) {
	r, err := record.Read(c.Path)
	if err != nil {
		return nil, err
	}
	return c.narrow(r), nil
}

func (c Choice) narrow(r *record.Record) *record.Record {
	if c.results == nil {
		return r
	}
	return r.Narrow(strings.Join(ordered.Unique(c.conditions), ","), func(result int) bool { return c.results[result] })
}

// add joins another choice from the same run.
func (c *Choice) add(other Choice) {
	if c.results == nil || other.results == nil {
		c.results = nil
		return
	}
	maps.Copy(c.results, other.results)
	c.conditions = append(c.conditions, other.conditions...)
}

// Load reads the runs that some words name, each once, oldest first, and narrowed to what the words choose.
func (s *Store) Load(words ...string) ([]*record.Record, error) {
	choices, err := s.Select(words...)
	if err != nil {
		return nil, err
	}
	var runs []*record.Record
	chosen := map[string]*Choice{} // two files may hold one run
	for _, c := range choices {
		r, err := record.Read(c.Path)
		if err != nil {
			return nil, fault.With(fault.Usage, err)
		}
		if first := chosen[r.Name()]; first != nil {
			first.add(c)
		} else {
			chosen[r.Name()], runs = &c, append(runs, r)
		}
	}
	for i, r := range runs {
		runs[i] = chosen[r.Name()].narrow(r)
	}
	slices.SortStableFunc(runs, func(a, b *record.Record) int { return a.Started.Compare(b.Started) })
	return runs, nil
}

// Select returns what some words name, each file once. SelectorHelp describes a word.
func (s *Store) Select(words ...string) (choices []Choice, err error) {
	places := map[string]int{}
	for _, word := range words {
		for _, term := range s.terms(word) {
			more, err := s.selectTerm(term)
			if err != nil {
				return nil, err
			}
			for _, c := range more {
				if i, ok := places[c.Path]; ok {
					choices[i].add(c)
				} else {
					places[c.Path], choices = len(choices), append(choices, c)
				}
			}
		}
	}
	return choices, nil
}

// conditionStart finds a colon that a condition follows. Any other is part of a value, as in message_size=8:64.
var conditionStart = regexp.MustCompile(`:[^:=,\s/]+=`)

// terms cuts a word at its commas, but not at those in a file's name, a label or a condition's value.
func (s *Store) terms(word string) (terms []string) {
	if !strings.Contains(word, ",") || s.names(word) {
		return []string{word}
	}
	for piece := range strings.SplitSeq(word, ",") {
		last := len(terms) - 1
		if last >= 0 && conditionStart.MatchString(terms[last]) && !s.names(terms[last]) && !s.beginsTerm(piece) {
			terms[last] += "," + piece
		} else {
			terms = append(terms, piece)
		}
	}
	return terms
}

// beginsTerm tells a run from the rest of a value. The 2 of last:pin=0,2 is no id, even if one begins so.
func (s *Store) beginsTerm(piece string) bool {
	if at := conditionStart.FindStringIndex(piece); at != nil {
		piece = piece[:at[0]]
	}
	if _, err := s.Resolve(piece); err == nil || isShortID.MatchString(piece) {
		return len(piece) >= safeIDLength || piece == "last"
	}
	return strings.Contains(piece, "=") || strings.HasPrefix(piece, "last~") || s.names(piece)
}

var isShortID = regexp.MustCompile(`^[0-9a-f]+$`)

func (s *Store) names(word string) bool {
	_, err := s.files(word)
	return err == nil
}

// selectTerm takes what files does, followed by any number of conditions.
func (s *Store) selectTerm(term string) ([]Choice, error) {
	// A file's name or a label may itself look like a condition, so the longest that exists counts.
	end, starts := len(term), conditionStart.FindAllStringIndex(term, -1)
	var conditions []condition
	paths, err := s.files(term)
	for ; err != nil && len(starts) > 0; starts = starts[:len(starts)-1] {
		colon := starts[len(starts)-1][0]
		name, value, _ := strings.Cut(term[colon+1:end], "=")
		conditions, end = slices.Insert(conditions, 0, condition{name, value}), colon
		paths, err = s.files(term[:end])
	}
	choices, chosenBy := Whole(paths), term[:end]
	for _, c := range conditions {
		if err == nil {
			choices, err = c.filter(choices, chosenBy)
			chosenBy += ":" + c.String()
		}
	}
	return choices, err
}

var runRange = regexp.MustCompile(`^([\w~-]*)\.\.([\w~-]*)$`)

// files returns the runs of what Resolve takes, a range of those, a record file, a workspace or a label.
func (s *Store) files(word string) ([]string, error) {
	// A stray file named like an id, or `last`, does not hide the run.
	id, notStored := s.Resolve(word)
	if notStored == nil {
		return []string{s.paths[id]}, nil
	}
	if info, err := os.Stat(word); err == nil && info.IsDir() {
		return s.readable(word)
	} else if err == nil {
		return []string{word}, nil
	}
	if ends := runRange.FindStringSubmatch(word); ends != nil {
		return s.between(ends[1], ends[2])
	}
	if strings.Contains(word, "=") {
		return s.labelled(word)
	}
	if run, _, found := strings.Cut(word, ":"); found && s.names(run) {
		return nil, fault.Usagef("%s: after the colon, write name=value", word)
	}
	return nil, notStored
}

// between returns two runs and those that started between them.
func (s *Store) between(ends ...string) ([]string, error) {
	if slices.Contains(ends, "") {
		return nil, fault.Usagef("%s: a range needs both of its ends, as in last~7..last", strings.Join(ends, ".."))
	}
	all, err := s.List(Filter{})
	if err != nil {
		return nil, err
	}
	var places []int
	for _, end := range ends {
		id, err := s.Resolve(end)
		if err != nil {
			return nil, err
		}
		place := slices.IndexFunc(all, func(run Summary) bool { return run.ID == id })
		if place < 0 {
			return nil, fault.Usagef("run %s cannot be read, so it cannot end a range", id)
		}
		places = append(places, place)
	}
	return s.Files(all[slices.Min(places) : slices.Max(places)+1]), nil
}

func (s *Store) labelled(label string) ([]string, error) {
	found, err := s.List(Filter{Labels: []string{label}})
	if err != nil || len(found) > 0 {
		return s.Files(found), err
	}
	name, _, _ := strings.Cut(label, "=")
	found, err = s.List(Filter{Labels: []string{name}})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.Usagef("no run in %s has the label %s, or any label %s; for a parameter or a variable, name the run first, as in last:%[2]s", s.Dir, label, name)
	}
	var values []string
	for _, run := range slices.Backward(found) {
		values = append(values, run.Labels[name])
	}
	return nil, fault.Usagef("no run in %s has the label %s; the values of %s are %s", s.Dir, label, name, listValues(values))
}

// readable returns the files of a workspace, without those that it adds to the problems.
func (s *Store) readable(workspace string) ([]string, error) {
	paths, err := FilesAt(workspace)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := record.Read(path)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			s.elsewhere = append(s.elsewhere, err.Error())
		}
		return err != nil
	})
	if err == nil && len(paths) == 0 {
		err = fault.Usagef("%s has no run that can be read", workspace)
	}
	return paths, err
}
