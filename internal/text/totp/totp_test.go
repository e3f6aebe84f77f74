package totp_test

import (
	"encoding/base32"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/text/totp"
)

func secret(bytes int) string {
	return base32.StdEncoding.EncodeToString([]byte(strings.Repeat("1234567890", 7)[:bytes]))
}

// The codes are those of RFC 6238, appendix B, for the time 1111111109.
func TestCodesAreThoseOfTheStandardHoweverTheSecretIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		secret(20): "081804",
		" gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n":                                "081804",
		"GEZD-GNBV-GY3T-QOJQ-GEZD-GNBV-GY3T-QOJQ":                                   "081804",
		"otpauth://totp/My App:ann?issuer=100%&digits=8&secret=" + secret(20):       "07081804",
		"otpauth://totp/a?digits=8&algorithm=sha256&secret=" + secret(32):           "68084774",
		"otpauth://totp/a?digits=8&period=30&algorithm=SHA512&secret=" + secret(64): "25091201",
	} {
		key, err := totp.Parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := key.Code(key.Counter(time.Unix(1111111109, 0))); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestABadSecretIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, text := range []string{
		"234567", "hunter2!hunter2!", "otpauth://hotp/a?secret=" + secret(20), "otpauth://totp/a?issuer=b",
		"otpauth://totp/a?period=0&secret=" + secret(20), "otpauth://totp/a?algorithm=MD5&secret=" + secret(20),
	} {
		_, err := totp.Parse(text)
		if err == nil || strings.Contains(err.Error(), text) || strings.Contains(err.Error(), secret(20)) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
