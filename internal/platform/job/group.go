package job

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"gobench/internal/base/fault"
	"gobench/internal/platform/machine"
)

// Group has the calls that all ranks must make together: all but Must. They return no errors of the library,
// since after one the ranks have no way left to agree on anything, so the job ends.
type Group struct {
	Job        Job
	Rank, Size int
	// Fatal reports a failure of this rank alone and ends the job. It does not return.
	Fatal func(error)
}

// NewGroup wraps a job.
func NewGroup(j Job, fatal func(error)) *Group {
	return &Group{Job: j, Rank: j.Rank(), Size: j.Size(), Fatal: fatal}
}

// Must ends the job on an error that the other ranks cannot be told of, such as a library's.
func (g *Group) Must(err error) {
	if err != nil {
		g.Fatal(err)
	}
}

// Barrier returns once every rank has called it.
func (g *Group) Barrier() { g.Must(g.Job.Barrier()) }

// Reduce replaces each value, on every rank, with its combination over all ranks.
func (g *Group) Reduce(values []float64, op Op) { g.Must(g.Job.Reduce(values, op)) }

// Combine reduces a single value.
func (g *Group) Combine(value float64, op Op) float64 {
	values := []float64{value}
	g.Reduce(values, op)
	return values[0]
}

// Any reports whether the condition holds on some rank.
func (g *Group) Any(condition bool) bool {
	if condition {
		return g.Combine(1, Max) > 0
	}
	return g.Combine(0, Max) > 0
}

// GatherFloats returns every rank's values on rank 0, and nil elsewhere.
func (g *Group) GatherFloats(mine []float64) [][]float64 {
	data, err := binary.Append([]byte{}, binary.LittleEndian, mine)
	g.Must(err)
	parts, err := g.Job.Gather(data)
	g.Must(err)
	var all [][]float64
	for rank, part := range parts {
		all = append(all, make([]float64, len(part)/8))
		_, err = binary.Decode(part, binary.LittleEndian, all[rank])
		g.Must(err)
	}
	return all
}

// Gather returns every rank's value on rank 0, and nil elsewhere. T is any type that JSON can carry.
func Gather[T any](g *Group, mine T) []T {
	data, err := json.Marshal(mine)
	g.Must(err)
	parts, err := g.Job.Gather(data)
	g.Must(err)
	if g.Rank != 0 {
		return nil
	}
	all := make([]T, len(parts))
	for rank, part := range parts {
		if string(part) != "null" { // as from all but one rank of each host
			g.Must(json.Unmarshal(part, &all[rank]))
		}
	}
	return all
}

// FromRankZero returns rank 0's value on every rank. T is any type that JSON can carry.
func FromRankZero[T any](g *Group, value T) T {
	if g.Size == 1 {
		return value
	}
	var data []byte
	var err error
	if g.Rank == 0 {
		data, err = json.Marshal(value)
		g.Must(err)
	}
	data, err = Broadcast(g.Job, data)
	g.Must(err)
	if g.Rank == 0 {
		return value
	}
	var shared T
	g.Must(json.Unmarshal(data, &shared))
	return shared
}

// rankError is an error on its way between ranks.
type rankError struct {
	Code       int
	Text, Host string
}

// Agree returns the same error on every rank, or nil if none has one. It is the lowest failing rank's,
// and names that rank and its host unless all say the same or it is rank 0's alone.
func (g *Group) Agree(err error) error {
	if !g.Any(err != nil) {
		return nil
	}
	var mine rankError
	if err != nil {
		mine = rankError{fault.Code(err), err.Error(), machine.Here().Host}
	}
	agreed := FromRankZero(g, summarise(Gather(g, mine)))
	return fault.With(agreed.Code, errors.New(agreed.Text))
}

func summarise(all []rankError) rankError {
	var first rankError
	rank, failed, alike := 0, 0, 0
	for i, c := range all {
		if c.Code == 0 {
			continue
		}
		failed++
		if failed == 1 {
			first, rank = c, i
		}
		if c.Text == first.Text {
			alike++
		}
	}
	switch {
	case alike == len(all) || rank == 0 && failed == 1:
	case failed == 1:
		first.Text = fmt.Sprintf("rank %d on %s: %s", rank, first.Host, first.Text)
	default:
		first.Text = fmt.Sprintf("rank %d on %s and %d more: %s", rank, first.Host, failed-1, first.Text)
	}
	return first
}
