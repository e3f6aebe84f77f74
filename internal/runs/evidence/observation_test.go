package evidence

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/forge/forge/agent"
)

func TestObservationsReadBackFromTheirDifferences(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "b", "a\nb", "<é>"})
	element := rapid.Custom(func(t *rapid.T) agent.Element {
		return agent.Element{
			Ref: word.Draw(t, "ref"), Value: word.Draw(t, "value"), Checked: rapid.Ptr(rapid.Bool(), true).Draw(t, "checked"),
			Box:      agent.Box{Y: rapid.SampledFrom([]float64{0, -0.1, 20}).Draw(t, "y"), Width: 3},
			Identity: agent.Identity{Name: word.Draw(t, "name"), Text: word.Draw(t, "text"), AriaLabel: word.Draw(t, "label"), Subject: word.Draw(t, "subject")},
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		p, u := newPacker(), unpacker{}
		for range 4 {
			want := agent.Observation{Text: word.Draw(t, "top") + "\n" + word.Draw(t, "rest"), Elements: rapid.SliceOfN(element, 0, 4).Draw(t, "elements")}
			packed, packErr := p.pack(want)
			data, _ := json.Marshal(packed)
			var read observation
			if err := json.Unmarshal(data, &read); err != nil || packErr != nil {
				t.Fatal(packErr, err)
			}
			if got, err := u.unpack(read); err != nil || !cmp.Equal(want, got) {
				t.Fatal(err, cmp.Diff(want, got))
			}
		}
	})
}
