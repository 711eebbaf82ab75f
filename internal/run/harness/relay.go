package harness

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/results/record"
)

// Under `gobench run`, rank 0 of the launch reports to the parent on stdout, the one channel that every
// launcher brings back. Wrappers print there too, and some put a tag before each line or cut long
// ones, so a message travels as short lines of base64 behind a marker.
const (
	marker    = "@gobench-relay:"
	lineBytes = 600
	more      = '+' // after the marker: the message goes on in the next line
	last      = '.'
)

var couldBePayload = regexp.MustCompile(`^[A-Za-z0-9+/=.@:-]*$`)

// message has one field set.
type message struct {
	Part     *record.Part   `json:",omitempty"` // the setting; the first says that the job is up
	Note     string         `json:",omitempty"`
	Result   *record.Result `json:",omitempty"`
	Progress *progress      `json:",omitempty"`
	Done     *outcome       `json:",omitempty"` // of a point
	Ended    *outcome       `json:",omitempty"` // of the launch; a later one replaces it
}

// progress has the arguments of measure.Display.
type progress struct {
	Status  string
	Lasting time.Duration
}

type outcome struct {
	Point, Code int
	Error       string
}

func (o *outcome) err() error {
	if o.Code == 0 {
		return nil
	}
	return fault.With(o.Code, errors.New(o.Error))
}

func outcomeOf(point int, err error) *outcome {
	if err == nil {
		return &outcome{Point: point}
	}
	return &outcome{point, fault.Code(err), err.Error()}
}

func (r *report) send(m message) { _, _ = r.out.Write(encode(m)) }

func encode(m message) []byte {
	data, _ := json.Marshal(m) // add has made sure of the results
	var text []byte
	for piece := range slices.Chunk(data, lineBytes) {
		flag := byte(more)
		data = data[len(piece):]
		if len(data) == 0 {
			flag = last
		}
		text = append(append(text, marker...), flag)
		text = append(base64.StdEncoding.AppendEncode(text, piece), '\n')
	}
	return text
}

// receive passes on each message, and each line that is not part of one, until the input ends.
func receive(input io.Reader, handle func(message), other func(line []byte)) error {
	var data, tag []byte
	var damage error
	for reader := bufio.NewReader(input); ; {
		line, err := reader.ReadBytes('\n')
		before, piece, marked := bytes.Cut(line, []byte(marker))
		if marked {
			tag = before
		}
		// Open MPI's --tag-output also puts its tag wherever one of its reads ended.
		if !couldBePayload.Match(tag) {
			_, piece, marked = bytes.Cut(bytes.ReplaceAll(line, tag, nil), []byte(marker))
		}
		piece = bytes.TrimSpace(piece)
		if !marked && len(line) > 0 {
			other(line)
		} else if len(piece) > 0 && err == nil {
			var bad error
			data, bad = base64.StdEncoding.AppendDecode(data, piece[1:])
			if bad == nil && piece[0] == last {
				var m message
				bad = json.Unmarshal(data, &m)
				if bad == nil {
					handle(m)
				}
				data = data[:0]
			}
			if bad != nil {
				data, damage = data[:0], fmt.Errorf("results were damaged on their way through the wrapper's output: %w", bad)
			}
		}
		if err != nil {
			return damage
		}
	}
}
