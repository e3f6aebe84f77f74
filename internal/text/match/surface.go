package match

import (
	"slices"

	"github.com/forge/forge/agent"
)

// IsSurface reports whether it matters where on an element the pointer lands.
func IsSurface(e agent.Element) bool {
	return slices.Contains([]string{"canvas", "svg", "img", "video", "textarea"}, e.Tag) || e.Type == "image" ||
		slices.Contains([]string{"slider", "scrollbar", "application", "img", "generic", "spinbutton"}, e.Role)
}
