package harness

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRelaySurvivesTagsAnywhere(t *testing.T) {
	const tag = "[1,0]<stdout>:"
	rapid.Check(t, func(t *rapid.T) {
		sent := []message{{Note: "first"}, {Note: strings.Repeat(rapid.StringN(1, 9, -1).Draw(t, "text"), 500)}, {Done: &outcome{Point: 3}}}
		var text string
		for _, m := range sent {
			for line := range bytes.Lines(encode(m)) {
				text += tag + strings.Replace(string(line), "\n", "\r\n", 1)
			}
			text += "chatter\n"
		}
		// Not within the first line, which teaches the tag, nor within another tag or the chatter.
		at := rapid.IntRange(strings.Index(text, "chatter"), len(text)-1).Draw(t, "at")
		if start := strings.LastIndex(text[:at], "\n") + 1; strings.HasPrefix(text[start:], tag) && at >= start+len(tag) {
			text = text[:at] + tag + text[at:]
		}
		var got []message
		var others string
		err := receive(strings.NewReader(text), func(m message) { got = append(got, m) }, func(line []byte) { others += string(line) })
		if err != nil || !reflect.DeepEqual(got, sent) || others != strings.Repeat("chatter\n", 3) {
			t.Fatalf("%v; got %d messages and %q", err, len(got), others)
		}
	})
}

func TestRelayTellsOfDamage(t *testing.T) {
	text := encode(message{Note: strings.Repeat("x", 2*lineBytes)})
	_, rest, _ := bytes.Cut(text, []byte("\n"))
	if err := receive(bytes.NewReader(rest), func(message) { t.Error("half a message was passed on") }, nil); err == nil {
		t.Error("no error")
	}
}
