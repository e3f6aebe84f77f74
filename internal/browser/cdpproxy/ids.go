package cdpproxy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/forge/forge/internal/browser/devtools"
)

// nodesPerPage rounds up the first node id of each page, so that a node more or
// less on one page does not shift the ids of all that follow.
const nodesPerPage = 1000

// stableIDs gives clients ids that follow from the order in which they meet targets,
// frames and nodes. Chromium's are random, or depend on timing, and agents put them
// in their prompts. A nil *stableIDs changes nothing.
type stableIDs struct {
	mu sync.Mutex
	// shown and real map the ids of targets and frames, which share one space.
	shown, real map[string]string
	// met counts them by kind, so that a worker does not shift the tabs.
	met map[string]int

	documents map[target.ID]*documentIDs
	realNodes map[int]int
	lastNode  int
}

// documentIDs maps the nodes of a target's present document. Chromium numbers
// nodes anew in each process, so its ids mean nothing after a navigation.
type documentIDs struct {
	loader string
	shown  map[int]int
}

func newStableIDs() *stableIDs {
	return &stableIDs{
		shown: map[string]string{}, real: map[string]string{}, met: map[string]int{},
		documents: map[target.ID]*documentIDs{}, realNodes: map[int]int{},
	}
}

// showTarget returns the id that clients know a target by.
func (s *stableIDs) showTarget(id target.ID, kind string) target.ID {
	if s == nil {
		return id
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return target.ID(s.name(string(id), kind))
}

// realTarget undoes showTarget.
func (s *stableIDs) realTarget(id target.ID) target.ID {
	if s == nil {
		return id
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.real[string(id)]; ok {
		return target.ID(known)
	}
	return id
}

var frameToken = regexp.MustCompile(`^[0-9A-F]{32}$`)

// name needs the caller to hold mu.
func (s *stableIDs) name(id, kind string) string {
	if s.shown[id] == "" && frameToken.MatchString(id) {
		s.met[kind]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", kind, s.met[kind]))
		s.shown[id] = fmt.Sprintf("%X", sum[:16])
		s.real[s.shown[id]] = id
	}
	if shown, ok := s.shown[id]; ok {
		return shown
	}
	return id
}

// toClient translates the result of a command, or the parameters of an event, of a target.
func (s *stableIDs) toClient(from target.ID, method string, value jsonv2.Value) jsonv2.Value {
	if s == nil {
		return value
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents[from] == nil {
		s.documents[from] = &documentIDs{shown: map[int]int{}}
	}
	document := s.documents[from]
	switch method {
	case page.FrameNavigated.Method:
		s.noteNavigation(from, document, value)
	case domsnapshot.CaptureSnapshot.Method:
		value = s.nameSnapshotFrames(value)
	}
	frame := func(key, id string) string {
		switch {
		case method == target.CreateTarget.Method:
			return s.name(id, "page")
		case key == "targetId":
			return s.name(id, "other")
		}
		return s.name(id, "iframe")
	}
	return translate(method, value, frame, func(id int) int {
		if document.shown[id] == 0 {
			s.lastNode++
			document.shown[id], s.realNodes[s.lastNode] = s.lastNode, id
		}
		return document.shown[id]
	})
}

// toBrowser translates the parameters of a command.
func (s *stableIDs) toBrowser(method string, params jsonv2.Value) jsonv2.Value {
	if s == nil {
		return params
	}
	frame := func(_, id string) string { return string(s.realTarget(target.ID(id))) }
	return translate(method, params, frame, func(id int) int {
		s.mu.Lock()
		defer s.mu.Unlock()
		if known, ok := s.realNodes[id]; ok {
			return known
		}
		return math.MaxInt32 // an id that no client was given names no node
	})
}

func (s *stableIDs) noteNavigation(from target.ID, document *documentIDs, params jsonv2.Value) {
	type event struct {
		Frame struct {
			ID     target.ID `json:"id"`
			Parent string    `json:"parentId"`
			Loader string    `json:"loaderId"`
		} `json:"frame"`
	}
	frame := devtools.Decode[event](params).Frame
	// Each session of the target reports the same navigation.
	if frame.ID != from || frame.Loader == document.loader {
		return
	}
	document.loader, document.shown = frame.Loader, map[int]int{}
	if frame.Parent == "" {
		s.lastNode += nodesPerPage - s.lastNode%nodesPerPage
	}
}

// nameSnapshotFrames translates the frames of a snapshot, which are in its table of strings.
func (s *stableIDs) nameSnapshotFrames(result jsonv2.Value) jsonv2.Value {
	type snapshot struct {
		Documents []struct {
			Frame int `json:"frameId"`
		} `json:"documents"`
		Strings []string `json:"strings"`
	}
	taken := devtools.Decode[snapshot](result)
	for _, document := range taken.Documents {
		if document.Frame >= 0 && document.Frame < len(taken.Strings) {
			id := taken.Strings[document.Frame]
			result = bytes.ReplaceAll(result, []byte(`"`+id+`"`), []byte(`"`+s.name(id, "iframe")+`"`))
		}
	}
	return result
}

// The protocol's names for the ids of targets and frames, and for backend node ids.
var (
	frameKeys = strings.Fields(`targetId targetIds frameId parentId openerId openerFrameId parentFrameId
		initiatingFrameId controlledClients`)
	nodeKeys = strings.Fields(`backendNodeId backendNodeIds backendDOMNodeId ownerNode documentNodeId domNodeId fieldId
		invokerNodeId originTreeScopeNodeId sourceNodeId subjectNodeId violatingNodeId`)
	// In these domains a nodeId is a backend node id too.
	backendOnly = []string{"Audits", "PerformanceTimeline", "Preload"}
)

// translate replaces the ids in a JSON value, and leaves every other byte as it is.
func translate(method string, value jsonv2.Value, frame func(key, id string) string, node func(int) int) jsonv2.Value {
	domain, _, _ := strings.Cut(method, ".")
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var out []byte
	var keys []string // the names of the members that lead to the next value
	done := 0
	for {
		kind, count := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			break // the end, or what the browser will refuse
		}
		old, replacement := "", ""
		switch {
		case token.Kind() == '{':
			keys = append(keys, "")
		case token.Kind() == '}':
			keys = keys[:len(keys)-1]
		case len(keys) == 0:
		case kind == '{' && count%2 == 0:
			keys[len(keys)-1] = token.String()
		case token.Kind() == '"' && isFrameKey(keys) && !isScriptData(keys) && frameToken.MatchString(token.String()):
			old, replacement = `"`+token.String()+`"`, `"`+frame(keys[len(keys)-1], token.String())+`"`
		case token.Kind() == '0' && isNodeKey(domain, keys[len(keys)-1]) && !isScriptData(keys):
			if id, err := strconv.Atoi(token.String()); err == nil && id > 0 {
				old, replacement = token.String(), strconv.Itoa(node(id))
			}
		}
		end := int(decoder.InputOffset())
		if old != replacement && bytes.HasSuffix(value[:end], []byte(old)) {
			out = append(append(out, value[done:end-len(old)]...), replacement...)
			done = end
		}
	}
	if out == nil {
		return value
	}
	return append(out, value[done:]...)
}

func isFrameKey(keys []string) bool {
	last := len(keys) - 1
	return slices.Contains(frameKeys, keys[last]) || keys[last] == "id" && last > 0 && keys[last-1] == "frame"
}

func isNodeKey(domain, key string) bool {
	return slices.Contains(nodeKeys, key) || (key == "nodeId" || key == "nodeIds") && slices.Contains(backendOnly, domain)
}

// isScriptData reports whether a value belongs to a script, whatever its keys are called.
func isScriptData(keys []string) bool {
	isProtocols := func(key string) bool { return key == "deepSerializedValue" || key == "relatedNodes" }
	return slices.Contains(keys, "value") && !slices.ContainsFunc(keys, isProtocols)
}
