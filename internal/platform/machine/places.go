package machine

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Places are the sets of CPUs of OMP_PLACES, each within the process's mask.
type Places struct {
	sets [][]int
	// Listed places were given as numbers, not by a name such as "cores".
	Listed bool
}

var (
	namedPlaces = regexp.MustCompile(`^(threads|cores|ll_caches|numa_domains|sockets)(?:\(([1-9]\d{0,5})\))?$`)
	// An item is !ITEM or ITEM[:LENGTH[:STRIDE]], up to the next comma. ITEM is a CPU, or items in braces.
	placeItem = regexp.MustCompile(`^(!?)(\d{1,6}|\{[^{}]+\})(?::([1-9]\d{0,5})(?::([-+]?\d{1,6}))?)?(?:,|$)`)

	errPlaces = errors.New("is neither a name such as cores nor a list such as {0},{2:4} or {0}:8:2")
)

// ParsePlaces reads the syntax of OpenMP 5.1. As in OpenMP, CPUs outside the mask are left out.
// An error completes a sentence that begins with the text.
func (m *Machine) ParsePlaces(text string, mask []int) (p Places, err error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if named := namedPlaces.FindStringSubmatch(text); named != nil {
		p.sets = m.group(mask, named[1])
		if most, err := strconv.Atoi(named[2]); err == nil {
			p.sets = p.sets[:min(most, len(p.sets))]
		}
		return p, nil
	}
	listed, err := parsePlaceList(text)
	if err != nil {
		return p, err
	}
	p.Listed = true
	for _, set := range listed {
		set = slices.DeleteFunc(set, func(cpu int) bool { return !slices.Contains(mask, cpu) })
		if len(set) > 0 {
			p.sets = append(p.sets, set)
		}
	}
	if p.sets == nil {
		return p, fmt.Errorf("names none of the CPUs that the process may use, which are %s", FormatList(mask))
	}
	return p, nil
}

// group divides a mask into hardware threads, cores, caches, NUMA nodes or sockets, with neighbours side by side.
func (m *Machine) group(mask []int, name string) (sets [][]int) {
	index := map[int]int{}
	for _, id := range m.Spread(mask, len(mask)) {
		cpu := m.CPU(id)
		key := map[string]int{"threads": id, "cores": cpu.Core, "ll_caches": cpu.Cache, "numa_domains": cpu.Domain, "sockets": cpu.Socket}[name]
		if _, seen := index[key]; !seen {
			index[key], sets = len(sets), append(sets, nil)
		}
		sets[index[key]] = append(sets[index[key]], id)
	}
	return sets
}

// parsePlaceList reads a list of places, or the CPUs of one place as if each were a place.
func parsePlaceList(text string) (sets [][]int, err error) {
	for cpus := 0; text != ""; {
		item := placeItem.FindStringSubmatch(text)
		if item == nil || item[1] != "" && item[3] != "" {
			return nil, errPlaces
		}
		text = text[len(item[0]):]
		first, _ := strconv.Atoi(item[2])
		set := []int{first}
		if inner, braces := strings.CutPrefix(item[2], "{"); braces {
			members, err := parsePlaceList(strings.TrimSuffix(inner, "}"))
			if err != nil {
				return nil, err
			}
			set = slices.Compact(slices.Sorted(slices.Values(slices.Concat(members...))))
		}
		if item[1] == "!" {
			sets = slices.DeleteFunc(sets, func(other []int) bool { return slices.Equal(other, set) })
			continue
		}
		length, _ := strconv.Atoi(cmp.Or(item[3], "1"))
		stride, _ := strconv.Atoi(cmp.Or(item[4], "1"))
		cpus += length * max(1, len(set))
		if cpus > MaxCPUs {
			return nil, fmt.Errorf("goes past the limit of %d CPUs", MaxCPUs)
		}
		for i := range length {
			shifted := slices.Clone(set)
			for j := range shifted {
				shifted[j] += i * stride
			}
			sets = append(sets, shifted)
		}
	}
	return sets, nil
}

// CPUs returns all that the places hold.
func (p Places) CPUs() []int { return slices.Concat(p.sets...) }

// Binding is a value of OMP_PROC_BIND that pins threads.
type Binding string

// Threads take the places in order, at even distances, or all the first.
const (
	Close   Binding = "close"
	Spread  Binding = "spread"
	Primary Binding = "primary"
)

// Assign picks a CPU for each of n threads. Those that share a place spread over it.
func (m *Machine) Assign(p Places, b Binding, n int) (cpus []int) {
	threads := make([]int, len(p.sets))
	for i := range n {
		switch {
		case b == Primary:
			threads[0]++
		case b == Close && n <= len(p.sets):
			threads[i]++
		default:
			threads[i*len(p.sets)/n]++
		}
	}
	for i, set := range p.sets {
		// Places may overlap, as in {0:4},{0:4}, where OpenMP lets the system keep the threads apart.
		if free := slices.DeleteFunc(slices.Clone(set), func(cpu int) bool { return slices.Contains(cpus, cpu) }); len(free) >= threads[i] {
			set = free
		}
		cpus = append(cpus, m.Spread(set, threads[i])...)
	}
	return cpus
}
