package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/process"
)

// These cases do the work of latency and bandwidth on a bare crypto/tls connection between ranks 0 and 1.

type invitation struct {
	Address     string
	Certificate []byte
}

func (b *bench) connectTLS() (err error) {
	if b.tls != nil {
		return nil
	}
	if b.rank == 1 {
		b.tls, err = dialTLS(b.world)
	} else {
		b.tls, err = acceptTLS(b.world)
	}
	return err
}

func acceptTLS(world *comm.Comm) (net.Conn, error) {
	ip := process.Engine.IP()
	if !ip.IsValid() {
		ip = netip.MustParseAddr("127.0.0.1")
	}
	public, key, _ := ed25519.GenerateKey(nil) // cannot fail with the default source
	template := &x509.Certificate{IPAddresses: []net.IP{ip.AsSlice()}, NotAfter: time.Now().AddDate(0, 0, 1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	listener, err := tls.Listen("tcp", netip.AddrPortFrom(ip, 0).String(), config)
	if err != nil {
		return nil, err
	}
	if err := comm.SendValue(world, invitation{listener.Addr().String(), certificate}, 1, tagControl); err != nil {
		return nil, err
	}
	conn, err := listener.Accept()
	if err == nil {
		err = conn.(*tls.Conn).Handshake()
	}
	return conn, errors.Join(err, listener.Close())
}

func dialTLS(world *comm.Comm) (net.Conn, error) {
	v, _, err := comm.RecvValue[invitation](world, 0, tagControl)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(v.Certificate)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return tls.Dial("tcp", v.Address, &tls.Config{RootCAs: roots})
}

// move sends or receives one message. An empty one is a byte, or it would be nothing at all.
func (b *bench) move(sends bool, message []byte, round int) (err error) {
	data := message
	if len(data) == 0 {
		data = []byte{0}
	}
	if sends {
		produce(message, round)
		_, err = b.tls.Write(data)
	} else {
		_, err = io.ReadFull(b.tls, data)
		b.consume(message)
	}
	return err
}

func tlsLatency(b *bench, rounds int) (float64, error) {
	if b.rank > 1 {
		return 0, nil
	}
	err := b.connectTLS()
	start := now()
	for hop := 0; hop < 2*rounds && err == nil; hop++ {
		if hop%2 == b.rank {
			err = b.move(true, b.src, hop)
		} else {
			err = b.move(false, b.dst, hop)
		}
	}
	return mean(now()-start, 2*rounds), err
}

func tlsBandwidth(b *bench, rounds int) (float64, error) {
	if b.rank > 1 {
		return 0, nil
	}
	err := b.connectTLS()
	start := now()
	for round := 0; round < rounds && err == nil; round++ {
		for i := 0; i < window(b.n) && err == nil; i++ {
			err = b.move(b.rank == 0, b.src[i*b.n:][:b.n], round)
		}
		err = errors.Join(err, b.move(b.rank == 1, nil, 0))
	}
	return mean(now()-start, rounds*window(b.n)), err
}
