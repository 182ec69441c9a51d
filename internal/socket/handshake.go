package socket

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// version changes with anything that passes between processes: these handshakes, cards, frames and notes.
const version = 2

const magic = "shmpi\x00"

// Silence is how long another host may answer nothing before it counts as dead. Only tests change it.
var Silence = 20 * time.Second

var errStranger = errors.New("the other end does not hold the secret")

// handshake runs on both ends. The dialer speaks first, so a listener tells a stranger nothing but its version.
func handshake(conn net.Conn, secret *[32]byte, dialer bool) (c *Conn, err error) {
	c = &Conn{transport: transport{Conn: conn}}
	switch conn := conn.(type) {
	case *net.UnixConn:
		c.shares, err = sameUser(conn)
	case *net.TCPConn:
		err = expectAnswers(conn)
	}
	if err != nil {
		return nil, err
	}
	if !c.shares { // a process of our own may well be stopped in a debugger
		if err := conn.SetDeadline(time.Now().Add(Silence)); err != nil {
			return nil, err
		}
	}
	if err := greet(conn, secret, c.shares, dialer); err != nil {
		return nil, err
	}
	if !c.shares {
		config, err := tlsConfig(secret)
		if err != nil {
			return nil, err
		}
		if c.tls = tls.Server(&c.transport, config); dialer {
			c.tls = tls.Client(&c.transport, config)
		}
		if err := c.tls.Handshake(); err != nil {
			return nil, err
		}
	}
	return c, conn.SetDeadline(time.Time{})
}

func greet(conn net.Conn, secret *[32]byte, withSecret, dialer bool) error {
	greeting := binary.LittleEndian.AppendUint16([]byte(magic), version)
	if dialer {
		if withSecret {
			greeting = append(greeting, secret[:]...)
		}
		if _, err := conn.Write(greeting); err != nil {
			return err
		}
		return readGreeting(conn)
	}
	err := readGreeting(conn)
	if err == nil && withSecret {
		var theirs [32]byte
		if _, err := io.ReadFull(conn, theirs[:]); err != nil || subtle.ConstantTimeCompare(theirs[:], secret[:]) == 0 {
			return errStranger
		}
	}
	if err == nil || errors.Is(err, ErrVersion) {
		_, writeErr := conn.Write(greeting)
		err = errors.Join(err, writeErr)
	}
	return err
}

// ErrVersion reports a peer of another release.
var ErrVersion = errors.New("the two programs were built with releases of shmpi that speak different protocols")

func readGreeting(r io.Reader) error {
	var greeting [len(magic) + 2]byte
	if _, err := io.ReadFull(r, greeting[:]); errors.Is(err, io.EOF) {
		return errors.New("the other end hung up: it has closed, or the secret is wrong")
	} else if err != nil {
		return err
	}
	if string(greeting[:len(magic)]) != magic {
		return errors.New("the other end is no shmpi process")
	}
	if theirs := binary.LittleEndian.Uint16(greeting[len(magic):]); theirs != version {
		return fmt.Errorf("%w (version %d here, %d there)", ErrVersion, version, theirs)
	}
	return nil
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
