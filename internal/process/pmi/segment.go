package pmi

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"net/netip"
	"os"
	"slices"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/socket"
)

// whereabouts are what ranks need to know of each other before they share memory.
type whereabouts struct {
	host  socket.Host
	place segment.Place
	mask  uint64 // a digest
	cpus  int
}

var errOtherRelease = errors.New("the ranks were built with different releases of shmpi")

func only[T any](data []byte) (v T, err error) {
	values := []T{v}
	if len(data) != len(elem.Bytes(values)) {
		return v, errOtherRelease
	}
	copy(elem.Bytes(values), data)
	return values[0], nil
}

// AttachSegment is collective. It returns the segment of this host's ranks, which the lowest of them makes and serves, and this one's rank there.
func (c *Client) AttachSegment(place segment.Place) (s *segment.Segment, local int, err error) {
	mask, err := affinity.Mask()
	if err != nil {
		return nil, 0, err
	}
	digest := fnv.New64a()
	digest.Write([]byte(mask.String()))
	values, err := c.Allgather("place", elem.Bytes([]whereabouts{{socket.ThisHost(), place, digest.Sum64(), len(mask)}}))
	if err != nil {
		return nil, 0, err
	}
	var ranks []int
	var here []whereabouts
	for rank, value := range values {
		w, err := only[whereabouts](value)
		if err != nil {
			return nil, 0, err
		}
		if w.host == socket.ThisHost() {
			ranks, here = append(ranks, rank), append(here, w)
		}
	}
	switch local = slices.Index(ranks, c.Rank); local {
	case -1:
		err = errOtherRelease
	case 0:
		s, err = c.serve(here)
	default:
		s, err = c.borrow(ranks[0])
	}
	return s, local, err
}

func (c *Client) serve(here []whereabouts) (*segment.Segment, error) {
	sharers := map[uint64]int{}
	for _, w := range here {
		sharers[w.mask]++
	}
	var places []segment.Place
	for _, w := range here {
		w.place.Crowded = sharers[w.mask] > w.cpus
		places = append(places, w.place)
	}
	s, err := segment.Create(places)
	if err != nil {
		return nil, err
	}
	listener, err := socket.Listen(func(conn *socket.Conn) {
		defer conn.Close()
		_ = conn.Send(nil, s.File()) // the other rank reports it
	})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	if err := c.offer("door", elem.Bytes([]socket.Address{listener.Address()})); err != nil {
		return nil, err
	}
	return s, c.offer("seated", nil)
}

func (c *Client) borrow(from int) (*segment.Segment, error) {
	if err := c.offer("door", nil); err != nil {
		return nil, err
	}
	value, err := c.fetch("door", from)
	if err != nil {
		return nil, err
	}
	address, err := only[socket.Address](value)
	if err != nil {
		return nil, err
	}
	conn, err := socket.Dial(context.Background(), &address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach rank %d: %w", from, err)
	}
	defer conn.Close()
	_, file, err := conn.Receive()
	if file == nil {
		return nil, errors.Join(fmt.Errorf("the shared memory of rank %d did not arrive", from), err)
	}
	s, err := segment.Open(file)
	if err != nil {
		return nil, err
	}
	return s, c.offer("seated", nil)
}

// HostIP is the address at which other hosts are likely to reach this one: that of its name, or else that of its first interface.
func HostIP() (netip.Addr, error) {
	addresses, err := net.InterfaceAddrs()
	var own []netip.Addr
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			own = append(own, prefix.Addr())
		}
	}
	if len(own) == 0 {
		return netip.Addr{}, errors.Join(errors.New("this host has no address that others can reach: set SHMPI_IP_ADDRESS"), err)
	}
	if name, err := os.Hostname(); err == nil && len(own) > 1 {
		named, _ := net.DefaultResolver.LookupNetIP(context.Background(), "ip", name)
		for _, ip := range named {
			if slices.Contains(own, ip.Unmap()) {
				return ip.Unmap(), nil
			}
		}
	}
	return own[0], nil
}
