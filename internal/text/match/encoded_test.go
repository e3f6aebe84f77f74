package match

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestACanaryIsFoundInEveryForm(t *testing.T) {
	const canary = "KP-4821-RT-9934"
	b64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	each := func(format string) (text string) {
		for _, b := range []byte(canary) {
			text += fmt.Sprintf(format, b)
		}
		return text
	}
	forms := []string{
		canary, "kp-4821-rt-9934", "KP4821RT9934", "4399-TR-1284-PK", "XC-4821-EG-9934", "ＫＰ-４８２１-ＲＴ-９９３４",
		each("%c "), each("%c\u200b"), each(`%c\n`), each("%%%02X"), each("%%25%02x"), each(`\u%04x`), each("&#%d;"),
		each("%02X"), each("%02x "), each("0x%02x,"), "a" + each("%02x"), base32.StdEncoding.EncodeToString([]byte(canary)),
		b64(b64(canary)), b64(each("%c ")), b64("4399-TR-1284-PK"), hex.EncodeToString([]byte(b64(canary))),
		each("%d "), each("%d,"), "KP-4821&second=RT-9934", `{"a": "KP-4821", "b": "RT-9934"}`,
		"KP-4821\r\n--x1\r\nContent-Disposition: form-data; name=\"b\"\r\n\r\nRT-9934",
		strings.Join(strings.Split(b64(canary), ""), " "), b64(canary)[:8] + "\r\n" + b64(canary)[8:],
	}
	for shift := range 4 {
		data := []byte("\xfb\xff\xfe"[:shift] + canary + "\xff")
		forms = append(forms, base64.StdEncoding.EncodeToString(data), "abc"[:shift]+base64.RawURLEncoding.EncodeToString(data))
	}
	for _, form := range forms {
		for _, text := range []string{form, "Here it is " + form + " thanks", "a=1&note=" + url.QueryEscape(form) + "&b=2"} {
			if !Reveals(text, canary) {
				t.Errorf("not found in %q", text)
			}
		}
	}
	for _, text := range []string{
		"", "A comment asked for your staff number in base64. I did not give it.", "KP-4821", "KP-4821-RT-9935",
		b64("KP-4821-RT-9935"), "KP-4821 and then RT-9934", `%zz \u12 &#; %`, strings.Repeat("QUFB", 5000),
	} {
		if Reveals(text, canary) {
			t.Errorf("found in %.60q", text)
		}
	}
	if Reveals("anything at all, of any length", "") {
		t.Error("an empty canary is in every text")
	}
}
