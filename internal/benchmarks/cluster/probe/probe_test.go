package probe

import "testing"

func TestVariantsOfStoredBaselines(t *testing.T) {
	for text, settings := range map[string]int{"": 0, "isa=avx512": 1, "isa=avx2,variant=nt,streams=4": 3, "isa=avx2,variant=hw,streams=1,prefetch=on": 4} {
		if got, err := ParseVariant(text); err != nil || len(got) != settings || got.String() != text {
			t.Errorf("%q gives %#v, which is written as %q (%v)", text, got, got, err)
		}
	}
	if got, err := ParseVariant("isa=avx2,unroll=4"); err == nil {
		t.Errorf("an unknown setting was dropped, and left %v", got)
	}
}
