package db

import (
	"slices"

	"gobench/internal/results/record"
)

// Similar returns, oldest first, the newest runs that ended well, share a benchmark with the given ones, and pass
// both the filter and the test.
func (s *Store) Similar(to []*record.Record, f Filter, test func(*record.Record) bool) (similar []*record.Record, err error) {
	const mostKept, mostRead = 60, 2000
	benches, ranks := map[string]bool{}, 0
	for _, r := range to {
		summary, _ := summarise(r.ID, r)
		for _, name := range summary.Benches {
			benches[name] = true
		}
		if ranks == 0 || summary.Ranks < ranks {
			ranks = summary.Ranks
		}
	}
	f.Status = string(record.OK)
	found, err := s.List(f)
	found = slices.DeleteFunc(found, func(run Summary) bool {
		return run.Ranks < ranks || !slices.ContainsFunc(run.Benches, func(name string) bool { return benches[name] })
	})
	for _, path := range slices.Backward(s.Files(found[max(0, len(found)-mostRead):])) {
		if r, err := record.Read(path); err != nil {
			s.elsewhere = append(s.elsewhere, err.Error())
		} else if test(r) {
			similar = append(similar, r)
		}
		if len(similar) == mostKept {
			break
		}
	}
	slices.Reverse(similar)
	return similar, err
}
