package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gobench/internal/results/record"
)

// page is roff. Cobra's own generator would read help as Markdown, and lose the stars of a = b + s*c.
type page struct{ strings.Builder }

var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\t", "    ")

func (p *page) macro(line string) { p.WriteString("." + line + "\n") }

// text adds lines, none of which can be taken for a macro.
func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(roff.Replace(strings.TrimRight(line, " ")) + "\n")
	}
}

// section fills paragraphs, but keeps the lines of one that has any indented.
func (p *page) section(title, text string) {
	text = strings.Trim(text, "\n")
	if text == "" {
		return
	}
	p.macro("SH " + title)
	for i, paragraph := range strings.Split(text, "\n\n") {
		if i > 0 {
			p.macro("PP")
		}
		if lines := "\n" + paragraph; strings.Contains(lines, "\n ") || strings.Contains(lines, "\n\t") {
			p.macro("nf")
			p.text(paragraph)
			p.macro("fi")
		} else {
			p.text(paragraph)
		}
	}
}

// items adds a section of terms, each with its meaning.
func (p *page) items(title string, items [][2]string) {
	if len(items) > 0 {
		p.macro("SH " + title)
	}
	for _, item := range items {
		p.macro("TP")
		p.WriteString(`\fB` + roff.Replace(item[0]) + "\\fR\n")
		p.text(item[1])
	}
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

const overview = `gobench measures a machine, checks the data behind every figure, and records the run with its setting.
Start it alone or with mpirun, oshrun or srun. It loads the launcher's MPI, OpenSHMEM or GASPI library at run time.

Each command and benchmark has a page, such as gobench-stream_mpi(1) and gobench-db-list(1).
The manual is installed beside these pages, in share/doc/gobench.`

var exitCodes = [][2]string{
	{"0", "Fine."},
	{"1", "Could not measure: no library, no memory, or a time-out."},
	{"2", "Bad usage or input."},
	{"3", "A check of the data failed."},
	{"4", "Measured and fell short: a threshold, a regression, a slow node or link."},
	{"128+n", "Ended by signal n."},
}

func manPage(cmd *cobra.Command, date string) string {
	var p page
	p.macro(fmt.Sprintf(`TH %s 1 %s "gobench %s"`, strings.ToUpper(pageName(cmd)), date, record.ThisBuild().Version))
	p.macro("nh") // a hyphen added to a name would look like part of it
	p.macro("ad l")
	p.section("NAME", pageName(cmd)+" - "+cmd.Short)
	if cmd.HasSubCommands() {
		p.section("SYNOPSIS", cmd.CommandPath()+" COMMAND [flags]")
	} else {
		p.section("SYNOPSIS", cmd.UseLine())
	}
	if cmd.HasParent() {
		p.section("DESCRIPTION", cmp.Or(cmd.Long, cmd.Short+"."))
	} else {
		p.section("DESCRIPTION", overview)
	}
	p.items("COMMANDS", subcommands(cmd, false))
	p.items("BENCHMARKS", subcommands(cmd, true))
	var options [][2]string
	for _, o := range optionsOf(cmd) {
		if o.preset != "" {
			o.help += " (default " + o.preset + ")"
		}
		options = append(options, [2]string{o.spelling, o.help})
	}
	p.items("OPTIONS", options)
	if !cmd.HasParent() {
		p.items("EXIT STATUS", exitCodes)
	}
	p.section("EXAMPLES", cmd.Example)
	if cmd.HasParent() {
		p.section("SEE ALSO", pageName(cmd.Parent())+"(1)")
	}
	return p.String()
}

// today honours SOURCE_DATE_EPOCH, so that a release can be built again to the same bytes.
func today() string {
	when := time.Now()
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		when = time.Unix(seconds, 0)
	}
	return when.UTC().Format(time.DateOnly)
}

func subcommands(cmd *cobra.Command, benchmarks bool) (items [][2]string) {
	for _, c := range cmd.Commands() {
		if !c.Hidden && (c.GroupID == "benchmarks") == benchmarks {
			items = append(items, [2]string{c.Name(), c.Short})
		}
	}
	return items
}

// option is a flag as the pages show it.
type option struct{ spelling, preset, help string }

func optionsOf(cmd *cobra.Command) (options []option) {
	add := func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, help := pflag.UnquoteUsage(f)
		o := option{spelling: "--" + f.Name, help: help}
		if f.Shorthand != "" {
			o.spelling = "-" + f.Shorthand + ", " + o.spelling
		}
		switch {
		case value == "":
		case f.NoOptDefVal != "":
			o.spelling += "[=" + strings.ToUpper(value) + "]"
			o.help += "; " + f.NoOptDefVal + " if no value is attached"
		case strings.Contains(value, "="):
			o.spelling += " " + value
		default:
			o.spelling += " " + strings.ToUpper(value)
		}
		if f.DefValue != "false" && f.DefValue != "[]" {
			o.preset = f.DefValue
		}
		options = append(options, o)
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return options
}
