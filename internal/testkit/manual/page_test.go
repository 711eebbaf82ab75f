package manual

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"gobench/internal/testkit/scripttest"
)

// page is what the tests need of a Markdown file.
type page struct {
	path    string
	blocks  []block
	spans   []string // code within sentences and tables
	links   []string
	anchors []string
}

// block is a block of code.
type block struct {
	line     int // of its opening fence
	language string
	file     string // from title="NAME"
	excuse   string // from <!-- not run: REASON --> before it
	text     string
}

var (
	title    = regexp.MustCompile(`title="([^"]+)"`)
	excuse   = regexp.MustCompile(`(?s)^<!-- not run: (.+) -->`)
	unanchor = regexp.MustCompile(`[^\pL\pN _-]`) // what GitHub drops from a heading
)

func pages(t *testing.T) (all []*page) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(scripttest.Root(), "docs", "*.md"))
	guides, _ := filepath.Glob(filepath.Join(scripttest.Root(), "docs", "guides", "*.md"))
	for _, path := range slices.Concat(paths, guides, []string{filepath.Join(scripttest.Root(), "README.md")}) {
		p, err := readPage(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

func readPage(path string) (*page, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &page{path: path}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	return p, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			p.blocks = append(p.blocks, blockAt(n, source))
		case *ast.CodeSpan:
			p.spans = append(p.spans, plain(n, source))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.anchors = append(p.anchors, strings.ReplaceAll(unanchor.ReplaceAllString(strings.ToLower(plain(n, source)), ""), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
}

func blockAt(n ast.Node, source []byte) block {
	b := block{text: string(n.Lines().Value(source))}
	if n.Lines().Len() > 0 {
		b.line = bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
	}
	if fenced, ok := n.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
		b.language = string(fenced.Language(source))
		if m := title.FindSubmatch(fenced.Info.Value(source)); m != nil {
			b.file = string(m[1])
		}
	}
	if comment, ok := n.PreviousSibling().(*ast.HTMLBlock); ok {
		if m := excuse.FindSubmatch(comment.Lines().Value(source)); m != nil {
			b.excuse = string(m[1])
		}
	}
	return b
}

func plain(n ast.Node, source []byte) (s string) {
	if leaf, ok := n.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		s += plain(child, source)
	}
	return s
}

// checkLinks follows the links that stay within the checkout.
func (p *page) checkLinks() (faults error) {
	for _, link := range p.links {
		if strings.Contains(link, "://") {
			continue
		}
		path, anchor, _ := strings.Cut(link, "#")
		if path == "" {
			path = filepath.Base(p.path)
		}
		path = filepath.Join(filepath.Dir(p.path), path)
		_, err := os.Stat(path)
		if err == nil && anchor != "" {
			var target *page
			if target, err = readPage(path); err == nil && !slices.Contains(target.anchors, anchor) {
				err = errors.New("there is no such heading")
			}
		}
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("the link to %s: %w", link, err))
		}
	}
	return faults
}

func TestLinks(t *testing.T) {
	all := pages(t)
	readme := all[len(all)-1]
	for _, p := range all {
		name := strings.TrimPrefix(p.path, scripttest.Root()+"/")
		if err := p.checkLinks(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if p != readme && !slices.Contains(readme.links, name) {
			t.Errorf("the README does not link to %s", name)
		}
	}
}
