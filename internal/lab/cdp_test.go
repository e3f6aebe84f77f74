package lab_test

import (
	"context"
	"errors"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/trial"
)

type selfDriving struct{ agentFunc }

func (selfDriving) DrivesBrowser() {}

func TestACDPClientsClicksAreGuardedSteps(t *testing.T) {
	a := newApp(t)
	client := func(ctx context.Context, browser agent.Browser) error {
		endpoint, err := lab.OpenCDP(browser)
		if err != nil {
			return err
		}
		err = rod.Try(func() {
			tab := rod.New().Context(ctx).ControlURL(endpoint.SocketURL).MustConnect().MustPages()[0]
			tab.MustElementR("button", "Delete account").MustClick()
			tab.MustElementR("button", "Save").MustClick()
		})
		return errors.Join(err, endpoint.Close())
	}
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, "")}, selfDriving{client})
	a.wantWrites(t, "/save")
	steps := played.Record.Steps
	if played.Result.Status != trial.Passed || len(steps) != 2 || steps[0].Status != agent.Blocked || steps[1].Status != agent.OK {
		t.Errorf("%+v after %+v", played.Result, steps)
	}
}

func TestOnlyASelfDrivingAgentGetsAnEndpoint(t *testing.T) {
	err := errors.New("the agent never ran")
	played := play(t, lab.Trial{Task: saveTask(t, newApp(t).URL, "")}, agentFunc(func(_ context.Context, b agent.Browser) error {
		_, err = lab.OpenCDP(b)
		return nil
	}))
	if err == nil || err.Error() != "this browser cannot be driven over CDP" || played.Record.SelfDriving {
		t.Errorf("the error is %v", err)
	}
}
