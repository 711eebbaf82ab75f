package probe

import "testing"

func TestVariantsOfStoredBaselines(t *testing.T) {
	for text, settings := range map[string]int{"": 0, "isa=avx512": 1, "isa=avx2,variant=nt,streams=4,prefetch=l2,prefetch_distance=1024": 5, "isa=avx2,variant=hw,streams=1,prefetch=off": 4} {
		if got, err := ParseVariant(text); err != nil || len(got) != settings || got.String() != text {
			t.Errorf("%q gives %#v, which is written as %q (%v)", text, got, got, err)
		}
	}
	if got, err := ParseVariant("isa=avx2,unroll=4"); err == nil {
		t.Errorf("an unknown setting was dropped, and left %v", got)
	}
}

func TestAVariantWithoutALevelKeepsItsInstructions(t *testing.T) {
	for text, want := range map[string]string{
		"streams=4": "streams=4,prefetch=off", "streams=8": "streams=8,prefetch=l1,prefetch_distance=512", "streams=8,prefetch=on": "streams=8,prefetch=l1",
	} {
		if got, err := ParseVariant(text); err != nil || got.String() != want {
			t.Errorf("%s gives %v and %v", text, got, err)
		}
	}
}
