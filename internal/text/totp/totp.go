// Package totp computes the time-based one-time codes of RFC 6238.
package totp

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Key is what an authenticator app is given.
type Key struct {
	// Secret is in base32, in upper case, and without spaces or padding.
	Secret string
	// Period is how long one code lasts.
	Period time.Duration

	bytes  []byte
	digits int
	hash   func() hash.Hash
}

var hashes = map[string]func() hash.Hash{"SHA1": sha1.New, "SHA256": sha256.New, "SHA512": sha512.New}

// Parse reads a secret in base32, as apps show it, or an otpauth:// address, as their
// QR codes hold it. Its errors never quote the text.
func Parse(text string) (Key, error) {
	text = strings.Trim(text, " \t\r\n\"'")
	settings := url.Values{"secret": {text}}
	if strings.HasPrefix(strings.ToLower(text), "otpauth:") {
		if !strings.HasPrefix(strings.ToLower(text), "otpauth://totp") {
			return Key{}, errors.New("its address does not start with otpauth://totp; only time-based codes can be computed")
		}
		_, query, _ := strings.Cut(strings.ReplaceAll(text, "&amp;", "&"), "?")
		settings, _ = url.ParseQuery(query) // a badly escaped issuer does not matter
	}
	secret := strings.Join(strings.Fields(strings.ReplaceAll(settings.Get("secret"), "-", "")), "")
	key := Key{Secret: strings.ToUpper(strings.TrimRight(secret, "="))}
	var err error
	key.bytes, err = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(key.Secret)
	const shortest = 5 // so a code of six digits is not taken for a secret
	if err != nil || len(key.bytes) < shortest {
		return Key{}, errors.New("it is neither a secret in base32 (A to Z and 2 to 7) nor an otpauth:// address with one")
	}
	algorithm := strings.ToUpper(cmp.Or(settings.Get("algorithm"), "SHA1"))
	if key.hash = hashes[strings.ReplaceAll(algorithm, "-", "")]; key.hash == nil {
		return Key{}, errors.New("its algorithm is not SHA1, SHA256 or SHA512")
	}
	key.digits, err = strconv.Atoi(cmp.Or(settings.Get("digits"), "6"))
	if err != nil || key.digits < 6 || key.digits > 10 {
		return Key{}, errors.New("its digits are not from 6 to 10")
	}
	seconds, err := strconv.Atoi(cmp.Or(settings.Get("period"), "30"))
	if err != nil || seconds < 1 || seconds > 600 {
		return Key{}, errors.New("its period is not from 1 to 600 seconds")
	}
	key.Period = time.Duration(seconds) * time.Second
	return key, nil
}

// Counter numbers the period that a time falls in.
func (k Key) Counter(at time.Time) int64 { return at.Unix() / int64(k.Period.Seconds()) }

// Start is when the period of that number begins.
func (k Key) Start(counter int64) time.Time { return time.Unix(counter*int64(k.Period.Seconds()), 0) }

// Code is that of the period of that number.
func (k Key) Code(counter int64) string {
	mac := hmac.New(k.hash, k.bytes)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(counter)))
	sum := mac.Sum(nil)
	number := binary.BigEndian.Uint32(sum[sum[len(sum)-1]&0xf:]) & math.MaxInt32
	return fmt.Sprintf("%0*d", k.digits, int64(number)%int64(math.Pow10(k.digits)))
}
