package probe

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Variant holds the values of --isa, --variant, --streams and --prefetch that make a kernel run the same
// instructions again. The kernel chooses where one is empty.
type Variant struct{ ISA, Access, Streams, Prefetch string }

// variantNames are those of the parameters, in the order of Variant.fields.
var variantNames = []string{"isa", "variant", "streams", "prefetch"}

func (v *Variant) fields() []*string { return []*string{&v.ISA, &v.Access, &v.Streams, &v.Prefetch} }

func variantOf(res *record.Result) Variant {
	isa, access, _ := strings.Cut(res.Variant, "-")
	return Variant{isa, access, res.Info["streams"].String(), res.Info["prefetch"].String()}
}

func (v Variant) settings() (all []bench.Setting) {
	for i, field := range v.fields() {
		if *field != "" {
			all = append(all, bench.Setting{Name: variantNames[i], Text: *field})
		}
	}
	return all
}

// String is the form that records hold: "isa=avx2,variant=nt,streams=4".
func (v Variant) String() string {
	var pairs []string
	for _, s := range v.settings() {
		pairs = append(pairs, s.Name+"="+s.Text)
	}
	return strings.Join(pairs, ",")
}

// ParseVariant reads what String wrote.
func ParseVariant(text string) (v Variant, err error) {
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(pair, "=")
		i := slices.Index(variantNames, name)
		if i < 0 {
			return v, fmt.Errorf("this release cannot run the variant %q", text)
		}
		*v.fields()[i] = value
	}
	return v, nil
}
