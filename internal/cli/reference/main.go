// Reference writes what derives from the benchmarks' declarations and from the tree of commands. It is a
// program of its own, so that gobench does not carry it.
//
//	reference markdown FILE    the benchmark reference
//	reference share FOLDER     manual pages and completions, laid out as in /usr/share
package main

//go:generate go run -ldflags=-s . markdown ../../../docs/benchmarks.md

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gobench/internal/benchmarks"
	"gobench/internal/cli"
	"gobench/internal/measure"
)

func main() {
	list := measure.NewList(benchmarks.All())
	log.SetFlags(0)
	date := today()
	os.Clearenv() // or a default such as that of --cc would be this machine's
	err := errors.New("usage: reference markdown FILE | share FOLDER")
	if len(os.Args) == 3 {
		switch to := os.Args[2]; os.Args[1] {
		case "markdown":
			err = write(to, markdown(list))
		case "share":
			err = writeShare(to, date, cli.Commands(list))
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writeShare(folder, date string, root *cobra.Command) error {
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	if err != nil {
		return err
	}
	files := map[string]string{
		"bash-completion/completions/gobench":    bash.String(),
		"zsh/site-functions/_gobench":            zsh.String(),
		"fish/vendor_completions.d/gobench.fish": fish.String(),
	}
	for _, cmd := range withDescendants(root) {
		files["man/man1/"+pageName(cmd)+".1"] = manPage(cmd, date)
	}
	for name, text := range files {
		if err := write(filepath.Join(folder, name), text); err != nil {
			return err
		}
	}
	return nil
}

func withDescendants(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, c := range cmd.Commands() {
		all = append(all, withDescendants(c)...)
	}
	return all
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
