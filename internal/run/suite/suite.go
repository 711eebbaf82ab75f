// Package suite reads suites of benchmarks in TPBench's YAML, and scores their results.
package suite

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v3"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/run/sweep"
)

// Suite is a file that has been checked whole.
type Suite struct {
	Name, Note string
	Batches    []*Batch
	digest     string
	card       bool
	scores     []*score
}

// Batch is one kernel, with its sweep and the values to take from its results.
type Batch struct {
	ID, Kernel string
	Place      string // file and line
	Kargs      []bench.Setting
	Dims       []string
	Env        []bench.Setting
	EnvDims    []sweep.Dim
	Wrapper    []string
	// Points counts the points of all its launches. The caller sets it before Score.
	Points int
	values []*value
}

//go:embed builtin/*.yml
var builtin embed.FS

// Builtin names the suites that need no file.
var Builtin = []string{"quick", "node", "network", "nersc10", "ats5", "jupiter"}

// Source returns the text of a suite: a file, whose .yml may be left out, or a built-in one.
func Source(word string, sizing Sizing) (name string, data []byte, err error) {
	_, ready := procurements[word]
	if sizing.Counts != "" && !ready {
		return "", nil, fault.Usagef("--allocation is only for nersc10, ats5 and jupiter")
	}
	for _, path := range []string{word, word + ".yml", word + ".yaml"} {
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		f, err := os.Open(path)
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(f, maxBytes+1))
			_ = f.Close()
		}
		return path, data, fault.With(fault.Usage, err)
	}
	if !slices.Contains(Builtin, word) {
		return "", nil, fault.Usagef("there is no file %s and no such suite%s; built in are %s", word, fault.Suggest(word, Builtin), strings.Join(Builtin, ", "))
	}
	if ready {
		a, err := sizing.allocation()
		if err != nil {
			return "", nil, err
		}
		return word, procurementText(word, a), nil
	}
	data, err = builtin.ReadFile("builtin/" + word + ".yml")
	return word, data, err
}

// Parse checks a suite. find returns the benchmark that a batch names.
func Parse(file string, data []byte, find func(kernel string) (*measure.Benchmark, error)) (*Suite, error) {
	p := &parser{file: file}
	root, err := p.document(data)
	if err != nil {
		return nil, err
	}
	top := p.fields(root, "benchmark")["benchmark"]
	fields := p.fields(top, "name", "note", "card", "batch", "score")
	digest := sha256.Sum256(data)
	s := &Suite{Name: cmp.Or(p.text(fields["name"]), file), Note: p.text(fields["note"]), digest: hex.EncodeToString(digest[:])}
	s.card = p.isOn(fields["card"], false)
	batches := map[string]*Batch{}
	for _, n := range p.items(fields["batch"]) {
		b := p.batch(n, find)
		if p.err != nil {
			return nil, p.err
		}
		if batches[b.ID] != nil {
			p.fail(n, "two batches have the id %q", b.ID)
		}
		batches[b.ID], s.Batches = b, append(s.Batches, b)
	}
	if len(s.Batches) == 0 {
		p.fail(root, "the suite has no `batch` under `benchmark`")
	}
	s.scores = p.scores(fields["score"], batches)
	return s, p.err
}

func (p *parser) batch(n *yaml.Node, find func(string) (*measure.Benchmark, error)) *Batch {
	fields := p.fields(n, "id", "note", "kernel", "kargs", "kargs_dim", "kenvs", "kenvs_dim", "wrapper", "wrapper_args", "v")
	b := &Batch{ID: p.required(n, fields, "id"), Kernel: p.required(n, fields, "kernel"), Place: fmt.Sprint(p.file, ":", n.Line)}
	if p.err != nil {
		return b
	}
	found, err := find(b.Kernel)
	if err != nil {
		p.fail(fields["kernel"], "%w", err)
		return b
	}
	benchmark := &found.Declaration
	kargs := func(text string) ([]bench.Setting, error) {
		return sweep.ParsePairs(text, sweep.KindIn(benchmark))
	}
	b.Kargs, b.Dims = p.settings(fields["kargs"], kargs), p.dims(fields["kargs_dim"])
	if _, _, err := (sweep.Spec{Settings: b.Kargs, Dims: b.Dims}).Points(benchmark); err != nil {
		// Point at kargs if they give this error without the sweep.
		at := cmp.Or(fields["kargs_dim"], fields["kargs"], n)
		if _, _, alone := (sweep.Spec{Settings: b.Kargs}).Points(benchmark); alone != nil && strings.HasSuffix(err.Error(), alone.Error()) {
			at = cmp.Or(fields["kargs"], at)
		}
		p.fail(at, "batch %s: %w", b.ID, err)
	}

	b.Env = p.settings(fields["kenvs"], sweep.ParseVariables)
	for _, text := range p.dims(fields["kenvs_dim"]) {
		d, err := sweep.ParseDim(text, sweep.AllText)
		p.check(fields["kenvs_dim"], err)
		b.EnvDims = append(b.EnvDims, d)
	}

	args, err := shellquote.Split(p.text(fields["wrapper_args"]))
	p.check(fields["wrapper_args"], err)
	if wrapper := p.text(fields["wrapper"]); wrapper != "" {
		b.Wrapper = append([]string{wrapper}, args...)
	} else if len(args) > 0 {
		p.fail(fields["wrapper_args"], "wrapper_args needs a wrapper")
	}
	for i, v := range p.items(fields["v"]) {
		b.values = append(b.values, p.value(v, b, i, benchmark))
	}
	return b
}

// settings reads TPBench's list of [name, value], a mapping, or text, which it gives to parse.
func (p *parser) settings(n *yaml.Node, parse func(text string) ([]bench.Setting, error)) (all []bench.Setting) {
	for _, item := range p.items(n) {
		switch pair := p.items(item); {
		case is(item, yaml.MappingNode):
			for _, e := range p.entries(item) {
				all = append(all, bench.Setting{Name: p.text(e.key), Text: p.text(e.value)})
			}
		case is(item, yaml.ScalarNode):
			more, err := parse(p.text(item))
			p.check(item, err)
			all = append(all, more...)
		case len(pair) == 2:
			all = append(all, bench.Setting{Name: p.text(pair[0]), Text: p.text(pair[1])})
		default:
			p.fail(item, "expected [name, value]")
		}
	}
	return all
}

// dims reads texts as for --kargs-dim, or a mapping of names to lists and recurrences.
func (p *parser) dims(n *yaml.Node) (all []string) {
	for _, item := range p.items(n) {
		if !is(item, yaml.MappingNode) {
			all = append(all, p.text(item))
			continue
		}
		for _, e := range p.entries(item) {
			if !is(e.value, yaml.SequenceNode) {
				all = append(all, p.text(e.key)+"="+p.text(e.value))
				continue
			}
			var values []string
			for _, v := range p.items(e.value) {
				values = append(values, sweep.Quote(p.text(v)))
			}
			all = append(all, p.text(e.key)+"=["+strings.Join(values, ",")+"]")
		}
	}
	return all
}
