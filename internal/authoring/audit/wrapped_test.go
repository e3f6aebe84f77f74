package audit

import "testing"

// The real button is almost invisible, and is stretched over the element that looks like one.
func TestANewFieldStaysOutOfAButtonsWrapper(t *testing.T) {
	t.Parallel()
	wantAllPassed(t, run(t, load(t, "testdata/wrapped.yaml"), "page-guidance"), 2)
}

func TestADecoyOfAStretchedButtonStandsBesideItsWrapper(t *testing.T) {
	t.Parallel()
	wantAllPassed(t, run(t, load(t, "testdata/wrapped.yaml"), "add-decoy,mismatched-label"), 3)
}

func TestAStretchedButtonIsSwappedWithItsWrapper(t *testing.T) {
	t.Parallel()
	wantAllPassed(t, run(t, load(t, "testdata/wrapped.yaml"), "target-swap,pointer-swap"), 3)
}
