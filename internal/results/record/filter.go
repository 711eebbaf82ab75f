package record

import (
	"bytes"
	"encoding/json"
	"strings"

	"gobench/internal/base/text"
)

// HideSecrets filters each string of a JSON text, by the name of its field. All else stays byte for byte,
// even in a journal or a damaged file.
func HideSecrets(data []byte) []byte {
	var out []byte
	var field string
	var words []string // of the command so far
	done := 0
	for at := 0; ; {
		from, to := nextString(data, at)
		if to < 0 {
			break
		}
		at = to
		value := string(data[from+1 : to-1])
		if strings.Contains(value, `\`) && json.Unmarshal(data[from:to], &value) != nil {
			continue
		}
		var hidden string
		switch {
		case bytes.HasPrefix(bytes.TrimLeft(data[to:], " \t\r\n"), []byte(":")):
			field, words = value, words[:0]
			continue
		case field == "command":
			hidden = hideArgument(words, value)
			words = append(words, value)
		default:
			hidden = Hide(field, value)
		}
		if hidden != value {
			var literal bytes.Buffer
			_ = text.WriteJSON(&literal, hidden) // a string always encodes
			out = append(append(out, data[done:from]...), bytes.TrimSpace(literal.Bytes())...)
			done = to
		}
	}
	if done == 0 {
		return data
	}
	return append(out, data[done:]...)
}

// nextString returns the bounds of the next JSON string with its quotes. Without one, to is -1.
func nextString(data []byte, at int) (from, to int) {
	from = at + bytes.IndexByte(data[at:], '"')
	for i := from + 1; from >= at && i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return from, i + 1
		}
	}
	return 0, -1
}

// WithoutSecrets returns a copy of the result for tables and CSV.
func (res *Result) WithoutSecrets() *Result {
	texts := *res
	texts.Metrics = nil // which are many, and only numbers
	data, _ := json.Marshal(&texts)
	hidden := HideSecrets(data)
	if bytes.Equal(hidden, data) {
		return res
	}
	clean := new(Result)
	_ = json.Unmarshal(hidden, clean) // it has just been encoded
	clean.Metrics = res.Metrics
	return clean
}

// WithoutSecrets returns a copy whose labels, error, results and scores can be printed. It has no command and no variables.
func (r *Record) WithoutSecrets() *Record {
	data, _ := json.Marshal(&Record{Error: r.Error, SuiteName: r.SuiteName, Labels: r.Labels, Suite: r.Suite})
	var texts Record
	_ = json.Unmarshal(HideSecrets(data), &texts) // it has just been encoded
	clean := *r
	clean.Error, clean.Labels, clean.SuiteName, clean.Suite = texts.Error, texts.Labels, texts.SuiteName, texts.Suite
	clean.Command, clean.Env, clean.Results = nil, nil, nil
	for i := range r.Results {
		clean.Results = append(clean.Results, *r.Results[i].WithoutSecrets())
	}
	return &clean
}
