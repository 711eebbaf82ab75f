package surface

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/bench"
	"gobench/internal/cli"
	"gobench/internal/compare"
	"gobench/internal/db"
	_ "gobench/internal/families"
	"gobench/internal/fault"
	"gobench/internal/record"
)

func (p promises) addCommands() {
	p.addCommand(cli.Commands())
	for meaning, code := range map[string]int{
		"could not measure": fault.Failed, "bad usage or input": fault.Usage, "data check failed": fault.Invalid,
		"fell short": fault.Short, "plus a signal's number": fault.Signal,
	} {
		p.add("gobench", fmt.Sprintf("exit %d %s", code, meaning))
	}
}

func (p promises) addCommand(cmd *cobra.Command) {
	owner := strings.TrimPrefix(cmd.CommandPath(), "gobench ")
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			p.addFlag(owner, cmd, f)
		}
	})
	for _, sub := range cmd.Commands() {
		if bench.Lookup(sub.Name()) == nil || cmd.HasParent() {
			p.add(owner, "command "+sub.Name())
		}
		for _, alias := range sub.Aliases {
			p.add(owner, "command "+alias+" = "+sub.Name())
		}
		p.addCommand(sub)
	}
}

func (p promises) addFlag(owner string, cmd *cobra.Command, f *pflag.Flag) {
	long := "--" + f.Name
	if f.Shorthand != "" {
		p.add(owner, long+" = -"+f.Shorthand)
	}
	item := long
	if f.NoOptDefVal == "" {
		item += " VALUE"
	}
	if b := bench.Lookup(owner); b != nil && b.Param(f.Name) != nil {
		item += fmt.Sprintf(", karg %s (%s)", b.Param(f.Name).Name, b.Param(f.Name).Kind)
	}
	p.add(owner, item)
	// The words that a shell is offered are the flag's choices, unless they name benchmarks or kargs.
	if complete, ok := cmd.GetFlagCompletionFunc(f.Name); ok {
		words, _ := complete(cmd, nil, "")
		if !slices.ContainsFunc(words, func(word string) bool { return word == "stream" || strings.HasSuffix(word, "=") }) {
			for _, word := range words {
				p.add(owner, long+" "+word)
			}
		}
	}
}

// addBenchmarks lists what their flags do not show.
func (p promises) addBenchmarks() {
	for _, b := range bench.All() {
		p.add("gobench", strings.TrimSuffix("benchmark "+b.Name+" = "+b.AliasOf, " = "))
		for _, param := range b.Params {
			if b.Name == bench.UserKernel { // which has no command
				p.add(b.Name, "karg "+param.Name)
			}
			for _, name := range param.Also {
				p.add(b.Name, "karg "+name+" = "+param.Name)
			}
		}
		for _, m := range b.Metrics {
			p.add(b.Name, strings.TrimSpace(fmt.Sprint("metric ", m.Name, " ", m.Unit, " ", m.Better)))
		}
	}
}

func (p promises) addDocuments() {
	p.add("JSON of a record", fields("", reflect.TypeFor[record.Record]())...)
	p.add("JSON of compare", fields("", reflect.TypeFor[compare.Comparison]())...)
	p.add("JSON of db list", fields("", reflect.TypeFor[[]db.Summary]())...)
	for _, status := range record.Statuses {
		p.add("JSON of a record", fmt.Sprintf(".status %q", status))
	}
	for i, name := range record.Columns {
		p.add("CSV of a record", fmt.Sprintf("column %02d %s", i+1, name))
	}
}

// fields lists the leaves of a JSON document by their paths, in which {} stands for any name.
func fields(path string, t reflect.Type) (leaves []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return fields(path, t.Elem())
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " " + strings.ToLower(t.Name())}
	case strings.HasPrefix(path, ".parts[].") && (t == reflect.TypeFor[record.Launch]() || t == reflect.TypeFor[[]record.Node]()):
		return []string{path + " as " + strings.TrimPrefix(path, ".parts[]")}
	case kind == reflect.Slice:
		return fields(path+"[]", t.Elem())
	case kind == reflect.Map:
		return fields(path+"{}", t.Elem())
	case kind != reflect.Struct:
		return []string{path + " " + strings.TrimSuffix(kind.String(), "64")}
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
			leaves = append(leaves, fields(path, field.Type)...)
		} else {
			leaves = append(leaves, fields(path+"."+name, field.Type)...)
		}
	}
	return leaves
}
