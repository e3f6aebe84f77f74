//go:build all

package executor_test

import (
	"bytes"
	"image/jpeg"
	"testing"

	"github.com/forge/forge/executor"
)

// Full Chromium reads another flag for this than the headless shell.
func TestAllFullChromiumKeepsWebRTCToTheProxy(t *testing.T) {
	checkWebRTC(t, launchProgram(t, "chromium"))
}

func TestAllFullChromiumTakesScreenshots(t *testing.T) {
	b := launchProgram(t, "chromium")
	for _, filmed := range []bool{true, false} {
		v := openIn(t, b, "Hello", executor.Options{Screenshots: filmed})
		image, err := v.Screenshot(v.ctx)
		if err != nil {
			t.Fatal(err)
		}
		if size, err := jpeg.DecodeConfig(bytes.NewReader(image)); err != nil || size.Width != 1280 || size.Height != 720 {
			t.Errorf("got %+v, %v", size, err)
		}
	}
}
