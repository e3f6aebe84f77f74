package diagnose_test

import (
	"os"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/sandbox"
)

// The test binary is its own outside agent, which credits the wrong amount.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "agent" {
		m.Run()
		return
	}
	page := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).NoDefaultDevice().MustConnect().MustPages()[0]
	page.MustElement(`a[href="/orders/42"]`).MustClick()
	page.MustElement(`[name=amount]`).MustInput("51")
	page.MustElement(`[name=reason]`).MustInput("Torn")
	page.MustElement(`button`).MustClick()
	page.MustElement(`ul`)
}

func TestATrialOfACDPClientIsReplayedAndDiagnosed(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	client, err := cdp.New(sandbox.Command{Args: []string{self, "agent"}})
	must(t, err)
	expect(t, evaluate(t, newCreditApp(t).task(), client), "wrong-action at 2")
}
