package db

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
)

// condition is the name=value after a colon.
type condition struct{ name, value string }

func (c condition) String() string { return c.name + "=" + c.value }

// filter narrows some choices. chosenBy is the selector that made them.
func (c condition) filter(choices []Choice, chosenBy string) (kept []Choice, err error) {
	var values, names []string // that there are, for the message
	for _, choice := range choices {
		r, err := record.Read(choice.Path)
		if err != nil {
			return nil, fault.With(fault.Usage, err)
		}
		names = slices.Concat(names, r.Swept, slices.Sorted(maps.Keys(r.Labels)), r.Axes()[1:])
		var matched map[int]bool
		var matchedAs string
		for _, m := range c.meanings(r) {
			results, others := c.match(r, choice, m)
			values = append(values, others...)
			if results != nil && matched != nil && !maps.Equal(results, matched) {
				return nil, fault.Usagef("%s:%s: in run %s, %s could be %s or %s; write one of those", chosenBy, c, r.ID, c.name, matchedAs, m.name)
			} else if results != nil {
				matched, matchedAs = results, m.name
			}
		}
		if matched == nil {
			continue
		}
		if len(matched) < len(r.Results) {
			choice.results, choice.conditions = matched, []string{strings.Join(append(choice.conditions, c.String()), ":")}
		}
		kept = append(kept, choice)
	}
	switch {
	case kept != nil:
		return kept, nil
	case values != nil:
		return nil, fault.Usagef("nothing in %s has %s; the values of %s are %s", chosenBy, c, c.name, listValues(values))
	}
	return nil, fault.Usagef("nothing in %s has a label, parameter or variable %s; it can be narrowed by %s",
		chosenBy, c.name, listValues(append(names, "bench", "case", "point", "ranks", "nodes")))
}

// meaning is one thing that a condition's name may stand for.
type meaning struct {
	name  string                            // spelled so that it has no other meaning
	label bool                              // it is the same for the whole run, even one without results
	of    func(*record.Result) record.Value // null if the result has none
}

// meanings returns the label, parameter, variable and wrapper's axis of this name that the run has. Without any,
// the name may be one of a result's own columns, or a variable of its launch.
func (c condition) meanings(r *record.Record) (found []meaning) {
	label := strings.TrimPrefix(c.name, "label.")
	if value, ok := r.Labels[label]; ok {
		found = append(found, meaning{"label." + label, true, func(*record.Result) record.Value { return record.Text(value) }})
	}
	param := strings.TrimPrefix(c.name, "param.")
	for _, name := range ordered.Unique([]string{param, strings.ReplaceAll(param, "-", "_"), "$" + c.name, "{" + c.name + "}"}) {
		if slices.ContainsFunc(r.Results, func(res record.Result) bool { return res.Params[name] != record.Value{} }) {
			found = append(found, meaning{name: "param." + name, of: func(res *record.Result) record.Value { return res.Params[name] }})
		}
	}
	if found != nil {
		return found
	}
	return []meaning{{of: func(res *record.Result) record.Value {
		setting := r.Setting(res)
		if value, ok := setting.Env[strings.TrimPrefix(c.name, "$")]; ok {
			return record.Text(value)
		}
		return record.Values{
			"bench": record.Text(res.Bench), "case": record.Text(res.Case), "point": record.Int(res.Point),
			"ranks": record.Int(setting.Launch.Ranks), "nodes": record.Int(len(record.Hosts(setting.Nodes))),
		}[c.name]
	}}}
}

// match returns the places of the chosen results that meet the condition, or nil if nothing does, and the values of the others.
func (c condition) match(r *record.Record, choice Choice, m meaning) (results map[int]bool, others []string) {
	if m.label && c.accepts(m.of(nil)) {
		results = map[int]bool{}
	}
	for i := range r.Results {
		switch value := m.of(&r.Results[i]); {
		case choice.results != nil && !choice.results[i] || value == record.Value{}:
		case !c.accepts(value):
			others = append(others, value.String())
		case results == nil:
			results = map[int]bool{i: true}
		default:
			results[i] = true
		}
	}
	return results, ordered.Unique(others)
}

// accepts takes a value as it is, or a list [a,b]. Only a number has other spellings: the label 2.10 is not 2.1.
func (c condition) accepts(value record.Value) bool {
	wanted := []string{c.value}
	if strings.HasPrefix(c.value, "[") && strings.HasSuffix(c.value, "]") {
		for item := range strings.SplitSeq(c.value[1:len(c.value)-1], ",") {
			wanted = append(wanted, strings.TrimSpace(item))
		}
	}
	return slices.ContainsFunc(wanted, func(text string) bool {
		return text == value.String() || value.IsNumber() && slices.Contains(spellings(text), value.String())
	})
}

// spellings returns a text, and the way that a record writes it if it is a number such as 16KiB or 1e3.
func spellings(text string) []string {
	if n, err := number.Size(text); err == nil {
		return []string{text, strconv.FormatInt(n, 10)}
	}
	if x, err := number.Real(text); err == nil {
		return []string{text, record.Float(x).String()}
	}
	return []string{text}
}

// listValues names each value once, up to a limit.
func listValues(values []string) string {
	const most = 30
	values = ordered.Unique(values)
	var shown []string
	for _, value := range values[:min(most, len(values))] {
		if value == "" || strings.ContainsAny(value, ", ") {
			value = strconv.Quote(value)
		}
		shown = append(shown, value)
	}
	if len(values) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(values)-most))
	}
	return strings.Join(shown, ", ")
}
