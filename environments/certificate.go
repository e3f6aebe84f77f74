package environments

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"sync"
	"time"
)

// proxyTLS is the proxy's side of TLS. One certificate does for every host,
// since the browser ignores certificate errors; the proxy checks the site's.
// HTTP/2 spares a page with many streams the limit of six connections.
var proxyTLS = &tls.Config{
	MinVersion:     tls.VersionTLS12,
	NextProtos:     []string{"h2", "http/1.1"},
	GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() },
}

// certificate is made at its first use, and never leaves memory.
var certificate = sync.OnceValues(func() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		NotBefore:   time.Now().AddDate(0, 0, -1),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
})
