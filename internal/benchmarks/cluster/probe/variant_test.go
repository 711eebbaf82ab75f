package probe

import "testing"

func TestVariantsOfStoredBaselines(t *testing.T) {
	for text, want := range map[string]Variant{
		"":                              {},
		"isa=avx512":                    {ISA: "avx512"},
		"isa=avx2,variant=nt,streams=4": {ISA: "avx2", Access: "nt", Streams: "4"},
		"isa=avx2,variant=hw,streams=1,prefetch=on": {ISA: "avx2", Access: "hw", Streams: "1", Prefetch: "on"},
	} {
		if got, err := ParseVariant(text); err != nil || got != want || got.String() != text {
			t.Errorf("%q gives %#v, which is written as %q (%v)", text, got, got, err)
		}
	}
	if got, err := ParseVariant("isa=avx2,unroll=4"); err == nil {
		t.Errorf("an unknown setting was dropped, and left %v", got)
	}
}
