package socket

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// version changes with anything that passes between processes: these handshakes, endpoints, frames and notes.
const version = 5

const magic = "shmpi\x00"

// Silence is how long another host may answer nothing before it counts as dead. Only tests change it.
var Silence = 20 * time.Second

// A listener that has no descriptor for a dialer greets it with this in place of a version.
const outOfDescriptors = 0

var (
	errStranger = errors.New("the other end does not hold the secret")
	errHungUp   = errors.New("the other end hung up: it has closed, or the secret is wrong")
)

// The dialer speaks first, so a listener tells a stranger nothing but its version:
//
//	dialer                      listener
//	greeting, secret  ->                       if the two share, and that is all; or else
//	greeting, token   ->                       on each socket, the dialer's outbound one first
//	                  <-        greeting
//	a byte            ->                       now that the listener has both sockets
//	TLS               <->
//	                  <-        a byte         now that it has checked the dialer's key

// A token pairs the two sockets of a connection. TLS runs across both, so whoever forges one learns nothing.
type token [16]byte

func greeting(version uint16) []byte { return binary.LittleEndian.AppendUint16([]byte(magic), version) }

// prepare readies a new socket at either end, and reports whether the two share.
func prepare(conn net.Conn) (shares bool, err error) {
	nofork.Mark(conn.(syscall.Conn))
	if tcp, ok := conn.(*net.TCPConn); ok {
		return false, expectAnswers(tcp)
	}
	return sameUser(conn.(*net.UnixConn))
}

func greet(conn net.Conn, credential []byte) error {
	_, err := conn.Write(append(greeting(version), credential...))
	return cmp.Or(readGreeting(conn), err) // a refusal says more than the broken pipe that follows it
}

// hearGreeting fills credential. It answers only a dialer of another version.
func hearGreeting(conn net.Conn, credential []byte) error {
	err := readGreeting(conn)
	if errors.Is(err, ErrVersion) {
		_, _ = conn.Write(greeting(version)) // the connection ends either way
	} else if err == nil {
		_, err = io.ReadFull(conn, credential)
	}
	return err
}

func (c *Conn) secureAsDialer(secret *[32]byte) error {
	if _, err := c.transport.Write([]byte{0}); err != nil {
		return err
	}
	if err := c.secure(secret, tls.Client); err != nil {
		return err
	}
	_, err := io.ReadFull(c.tls, []byte{0})
	return err
}

func (c *Conn) secureAsListener(secret *[32]byte) error {
	if err := c.secure(secret, tls.Server); err != nil {
		return err
	}
	if err := c.transport.SetDeadline(time.Time{}); err != nil {
		return err
	}
	_, err := c.tls.Write([]byte{0})
	return err
}

func (c *Conn) secure(secret *[32]byte, side func(net.Conn, *tls.Config) *tls.Conn) error {
	config, err := tlsConfig(secret)
	if err != nil {
		return err
	}
	c.tls = side(&c.transport, config)
	if err := c.tls.Handshake(); err != nil {
		return err
	}
	if out, ok := c.transport.out.(*net.TCPConn); ok {
		return waitForReader(out)
	}
	return nil
}

// ErrVersion reports a peer of another release.
var ErrVersion = errors.New("the two programs were built with releases of shmpi that speak different protocols")

func readGreeting(r io.Reader) error {
	var greeting [len(magic) + 2]byte
	if _, err := io.ReadFull(r, greeting[:]); errors.Is(err, io.EOF) {
		return errHungUp
	} else if err != nil {
		return err
	}
	if string(greeting[:len(magic)]) != magic {
		return errors.New("the other end is no shmpi process")
	}
	switch theirs := binary.LittleEndian.Uint16(greeting[len(magic):]); theirs {
	case version:
		return nil
	case outOfDescriptors:
		return errors.New("the other end has too many open files")
	default:
		return fmt.Errorf("%w (version %d here, %d there)", ErrVersion, version, theirs)
	}
}

// tlsConfig makes each end show a certificate for the key whose seed is the secret, and accept no other.
func tlsConfig(secret *[32]byte) (*tls.Config, error) {
	key := ed25519.NewKeyFromSeed(secret[:])
	template := new(x509.Certificate)
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		Certificates:       []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true, // there is no authority and no name: VerifyConnection pins the key
		VerifyConnection: func(s tls.ConnectionState) error {
			if len(s.PeerCertificates) == 0 || !key.Public().(ed25519.PublicKey).Equal(s.PeerCertificates[0].PublicKey) {
				return errStranger
			}
			return nil
		},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}, err
}
