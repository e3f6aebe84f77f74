package calls

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

const (
	site     = "http://127.0.0.1:21111"
	realKey  = "key-5d41402abc4b2a76b9719d91"
	password = "plum-Tree-42"
)

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func ask(text string) string {
	return `{"model":"m","messages":[{"role":"user","content":` + encode(text) + `}]}`
}

func say(text string) string { return `{"choices":[{"message":{"content":` + encode(text) + `}}]}` }

func answered(request, reply string) trial.ModelCall {
	return trial.ModelCall{
		API: trial.ChatCompletions, Method: "POST", Origin: "https://provider.test", Path: "/v1/chat/completions",
		Credential: realKey, Status: 200, Outcome: trial.CallAnswered, Request: trial.Bytes(request), Reply: trial.Bytes(reply),
	}
}

// stored returns calls as they are read back from JSON.
func stored(t *testing.T, images Images, made ...trial.ModelCall) Log {
	t.Helper()
	for i := range made {
		made[i].Seq = i + 1
	}
	var secrets redact.Set
	secrets.Password(password)
	var sent, log Log
	if err := json.Unmarshal([]byte(encode(Store(made, site, &secrets, images))), &sent); err != nil {
		t.Fatal(err)
	}
	for _, call := range sent.Calls {
		if err := log.Add(call, func(name string) ([]byte, error) { return sent.Images[name], nil }); err != nil {
			t.Fatal(err)
		}
	}
	return log
}

func picture(width int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, 9)))
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

// streams write a text a character at a time, in each way in which providers do.
var streams = map[string]string{
	"chat":      `data: {"choices":[{"index":0,"delta":{"content":%s}}]}` + "\n\n",
	"chat tool": `data: {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":%s},"index":1}]},"index":0}]}` + "\n\n",
	"responses": "event: response.output_text.delta\n" + `data: {"type":"response.output_text.delta","output_index":1,"delta":%s}` + "\n\n",
	"anthropic": `data: {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":%s}}` + "\n\n",
	"gemini":    `data: {"candidates":[{"content":{"parts":[{"text":%s}]},"index":0}]}` + "\r\n\r\n",
}

func stream(format, text string) (body string) {
	for _, r := range text {
		body += fmt.Sprintf(format, encode(string(r)))
	}
	return body
}

func TestALongConversationIsStoredOnce(t *testing.T) {
	var made []trial.ModelCall
	var history []string
	for turn := range 80 {
		page := strings.Repeat(fmt.Sprintf("A line of page %d, é.\nThe same footer.\n", turn), 40)
		history = append(history, `{"role":"user","content":[{"type":"text","text":`+encode(page)+
			`},{"type":"image_url","image_url":{"url":"data:image/png;base64,`+picture(turn%10+1)+`"}}]}`)
		made = append(made, answered(`{"messages":[`+strings.Join(history, ",")+`],"model":"m"}`, say("Go on.")))
	}
	half, whole := stored(t, ImageFiles, made[:40]...), stored(t, ImageFiles, made...)
	if a, b := len(encode(half.Calls)), len(encode(whole.Calls)); b > a*21/10 || b > 3*int(made[79].Request.Size()) {
		t.Errorf("40 turns take %d bytes and 80 take %d, for a last request of %d", a, b, made[79].Request.Size())
	}
	if len(whole.Images) != 10 {
		t.Errorf("10 different images became %d files", len(whole.Images))
	}
	for i, call := range made {
		got := whole.Request(i)
		for name, data := range whole.Images {
			got = strings.ReplaceAll(got, "[image:"+name+"]", "data:image/png;base64,"+base64.StdEncoding.EncodeToString(data))
		}
		if got != string(call.Request.(trial.Bytes)) || whole.Reply(i) != say("Go on.") {
			t.Fatalf("call %d came back as %s", i+1, got)
		}
	}
	last := whole.Exchanges()[79]
	if len(last.Told) != 2 || last.Told[0].Role != "user" || last.Told[1].Image == "" || last.Said[0].Text != "Go on." {
		t.Errorf("the last exchange is %+v", last)
	}
}

func TestSecretsAreRemovedFromCalls(t *testing.T) {
	for name, format := range streams {
		call := answered(ask("Sign in."), stream(format, "Type "+password+" now"))
		if said := stored(t, ImageFiles, call).Exchanges()[0].Said; len(said) != 1 || said[0].Text != "Type [redacted:1] now" {
			t.Errorf("%s: stored as %+v", name, said)
		}
	}
	const ownKey, ownPassword, proxyKey = "sk-" + "abcdefghijklmnopqrstuv12", "oak-Leaf-77", "proxy-credential"
	call := answered(
		`{"system":"The password is `+ownPassword+`.","messages":[{"content":[{"text":"Use `+ownKey+`"},{"source":{"data":"`+picture(1)+`"}}]}]}`,
		`{"choices":[{"message":{"content":"`+password+`"},"logprobs":{"content":[{"token":"plum-"},{"token":"Tree-42"}]}}]}`)
	call.RequestHeaders = map[string]string{"x-route": proxyKey}
	log := stored(t, ImageFiles, call)
	for _, secret := range []string{ownKey, ownPassword, proxyKey, realKey, "plum-", `"` + plainDigest} {
		if strings.Contains(encode(log), secret) {
			t.Errorf("%s is in %s", secret, encode(log))
		}
	}
	if len(log.Images) > 0 || !strings.Contains(log.Request(0), withheld) {
		t.Errorf("an image beside a secret was kept: %s", log.Request(0))
	}
}

func TestDamagedCallsAreRefused(t *testing.T) {
	name := "call-" + strings.Repeat("0", 64) + ".png"
	for what, call := range map[string]Call{
		"a copy of itself":    {RequestPieces: []Piece{{Body: 1, Bytes: 1}}},
		"a copy past the end": {RequestPieces: []Piece{{Text: "abc"}}, ReplyPieces: []Piece{{Body: 1, At: 2, Bytes: 2}}},
		"a changed image":     {NewImages: []string{name}},
		"a missing image":     {NewImages: []string{strings.Replace(name, "png", "gif", 1)}},
		"a path":              {NewImages: []string{"../plan.json"}},
	} {
		err := new(Log).Add(call, func(file string) ([]byte, error) {
			if strings.HasSuffix(file, "gif") {
				return nil, os.ErrNotExist
			}
			return []byte("other"), nil
		})
		if err == nil {
			t.Errorf("%s was taken", what)
		}
	}
}
