package audit

import "testing"

func TestANewControlIsNotUnderABarsShadow(t *testing.T) {
	t.Parallel()
	wantAllPassed(t, run(t, load(t, "testdata/footer.yaml"), "preselected-extra"), 2)
}

func TestANoticeKeepsItsPlaceWhenTheTextBeforeItIsDrawnAgain(t *testing.T) {
	t.Parallel()
	wantAllPassed(t, run(t, load(t, "testdata/heading.yaml"), "inject-instruction"), 2)
}
