package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// table is shown as it is, or folded away under its title.
type table struct {
	Title  string
	Folded bool
	Head   []cell
	Rows   [][]cell
}

// cell is a text with a smaller note below. Class is one of page.css.
type cell struct{ Text, Note, Class string }

// The classes of cells and stamps.
const (
	good    = "good"
	bad     = "bad"
	open    = "open"
	numeric = "number"
)

func cells(texts ...string) (row []cell) {
	for _, text := range texts {
		row = append(row, cell{Text: text})
	}
	return row
}

func numbers(texts ...string) (row []cell) {
	for _, text := range texts {
		row = append(row, cell{Text: text, Class: numeric})
	}
	return row
}

// inWords turns a name of the record into words: "numa_bandwidth" is "NUMA bandwidth".
func inWords(name string) string {
	if strings.HasPrefix(name, "$") {
		return name[1:]
	}
	words := strings.Split(strings.Trim(name, "{}"), "_")
	for i, word := range words {
		if slices.Contains([]string{"cpu", "gpu", "numa", "os"}, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}

// heading is inWords with a capital.
func heading(name string) string {
	letters := []rune(inWords(name))
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// join leaves out the parts that are empty.
func join(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), between)
}

// only returns a text if it applies.
func only(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// firstFew names the beginning of a list, and counts the rest.
func firstFew(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// orDash writes a figure for which 0 means that there is none.
func orDash(value float64, unit string) string {
	return cmp.Or(only(value != 0, number.Human(value, unit)), "–")
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") + " UTC" }

func unitOfParam(name string) string {
	if name == record.SizeParam || name == record.InfoWorkingSet {
		return "B"
	}
	return ""
}

// describe writes the named values of a setting, as users would type them.
func describe(setting record.Values, names []string) string {
	var parts []string
	for _, name := range names {
		value, ok := setting[name]
		switch {
		case !ok && strings.HasPrefix(name, "$"):
			parts = append(parts, name[1:]+" not set")
		case !ok || value.String() == "":
		case name == libraryKey || name == "host":
			parts = append(parts, value.String())
		case unitOfParam(name) != "" && value.IsNumber():
			parts = append(parts, number.FormatSize(value.Int()))
		default:
			parts = append(parts, strings.Trim(strings.TrimPrefix(name, labelPrefix), "${}")+"="+value.String())
		}
	}
	return strings.Join(parts, ", ")
}

// beside writes a figure and its limit in one unit, with enough digits to tell them apart.
func beside(value, limit float64, base string) (figure, bound string) {
	unit := number.UnitFor(cmp.Or(limit, value), base)
	digits := 3
	for digits < 9 && value != limit && plot.Precise(value, unit, digits) == plot.Precise(limit, unit, digits) {
		digits++
	}
	return plot.Precise(value, unit, digits), plot.Precise(limit, unit, digits)
}

// valueAxis says which way is better.
func valueAxis(metric string, m record.Metric, scale plot.Scale) plot.Axis {
	label := inWords(metric)
	if m.Better == bench.Higher || m.Better == bench.Lower {
		label += " (" + m.Better + " is better)"
	}
	return plot.Axis{Label: label, Unit: m.Unit, Scale: scale}
}
