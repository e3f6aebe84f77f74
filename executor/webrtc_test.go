package executor_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/forge/forge/executor"
)

// gather asks a STUN server for the page's address, and says when it is done.
const gather = `<script>
const connection = new RTCPeerConnection({iceServers: [{urls: 'stun:%s'}]});
connection.onicegatheringstatechange = () => connection.iceGatheringState === 'complete' && hit('gathered');
connection.createDataChannel('data');
connection.setLocalDescription();
</script>`

func TestWebRTCSendsNothingAroundTheProxy(t *testing.T) {
	t.Parallel()
	checkWebRTC(t, launchProgram(t, ""))
}

func launchProgram(t *testing.T, program string) *executor.Browser {
	path, err := executor.Find(program)
	if err != nil {
		t.Fatal(err)
	}
	b, err := executor.Launch(t.Context(), executor.Config{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func checkWebRTC(t *testing.T, b *executor.Browser) {
	stun, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer stun.Close()
	v := openIn(t, b, fmt.Sprintf(gather, stun.LocalAddr()), executor.Options{})
	for done := false; !done; {
		done = len(v.site.received()) > 0
		_ = stun.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
		if _, from, err := stun.ReadFrom(make([]byte, 1500)); err == nil {
			t.Fatal("the page sent a packet from", from)
		}
		if v.ctx.Err() != nil {
			t.Fatal("the page never finished gathering")
		}
	}
}
