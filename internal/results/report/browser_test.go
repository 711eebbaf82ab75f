package report

import (
	"context"
	_ "embed"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gobench/internal/results/record"
)

// inChromium opens a page in a frame, calls a function of its window once it has loaded, and returns what that gives and
// all that was logged. The page's own policy lets no other script in.
func inChromium(t testing.TB, page, function string) (result string, logged []string) {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	frame := `<meta charset="utf-8"><pre id="result"></pre><script>` + function + `</script>
<iframe src="page.html" width="1200" height="900" onload="result.textContent = inspect(this.contentWindow)"></iframe>`
	for name, text := range map[string]string{"page.html": page, "frame.html": frame} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
		--disable-sync --allow-file-access-from-files --enable-logging=stderr --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	profile, _ := os.MkdirTemp("", "gobench-browser") // its helpers may still be writing when it has left
	defer func() { _ = os.RemoveAll(profile) }()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+profile, "file://"+dir+"/frame.html")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	found := regexp.MustCompile(`(?s)<pre id="result">(.*?)</pre>`).FindSubmatch(out)
	if err != nil || found == nil {
		t.Fatalf("%v: %s%s", err, out, &stderr)
	}
	return html.UnescapeString(string(found[1])), regexp.MustCompile(`CONSOLE.*`).FindAllString(stderr.String(), -1)
}

//go:embed testdata/inspect.js
var inspect string

func TestInChromium(t *testing.T) {
	fleet := checked(300, true)
	for _, res := range fleet.Results {
		if res.Params["host"].String() == hostName(1) {
			res.Params["host"] = record.Text(hostile)
		}
	}
	in := inputOf([]*record.Record{fleet, everything(1)}, []*record.Record{everything(2)})
	in.Title, in.Sides[1].Name = hostile, hostile
	got, logged := inChromium(t, written(t, in), inspect)
	want := `title: ` + hostile + `
injected: 0
fetched: 0
rasters: 1
first: 200 of 300 hosts are shown. node0000
by memory bandwidth: ` + hostile + `
by host, descending: node0299
filtered: 2 of 300 hosts are shown. node0299
by cause: 1 of 300 hosts are shown. ` + hostile + `
all: 300 of 300 hosts are shown. node0299
point: ` + hostile + ` | 355 GB/s, limit 360 GB/s | slow
cell: from node0003, to node0299 | 12.5 GB/s
injected: 0
unfolded: 0 then 3
the test's own probe`
	// The last line shows that errors, and refusals by the page's policy, would have been seen.
	for _, line := range logged {
		got += "\n" + regexp.MustCompile(`^.*"(the test's own probe)".*$`).ReplaceAllString(line, "$1")
	}
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
