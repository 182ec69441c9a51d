package launch

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"os"
	"sync"
	"syscall"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/launch/ssh"
)

// A deployment is the hosts of a job, before any rank has started.
type deployment struct {
	here    *plan // nil if this host has no rank
	remotes []*remote
	local   *localRanks
}

func (r *run) newDeployment() *deployment {
	common := plan{
		Programs: r.job.Programs, Wish: r.records.wish, Streams: r.streams(), Interval: sampleInterval(),
		StdinRank: r.job.StdinRank, Universe: r.job.Universe, Mpirun: r.job.Mpirun,
	}
	d, plans := new(deployment), map[string]*plan{}
	for rank, host := range r.job.Layout.hosts {
		if plans[host] == nil {
			if plans[host] = new(common); host != "" {
				d.remotes = append(d.remotes, &remote{host: host, plan: plans[host]})
			}
		}
		plans[host].Ranks = append(plans[host].Ranks, rank)
	}
	d.here = plans[""]
	return d
}

// reach readies all the other hosts at once, and gives up on all when one fails.
func (r *run) reach(d *deployment) (err error) {
	outcomes := make(chan error, len(d.remotes))
	var preparing sync.WaitGroup
	defer func() {
		for _, s := range d.remotes {
			if err != nil && s.session != nil {
				s.session.Kill()
			}
		}
		preparing.Wait()
	}()
	for _, s := range d.remotes {
		b, err := newBrief(r.job, s.host, s.plan)
		if err == nil {
			s.session, err = ssh.Start(s.host)
		}
		if err != nil {
			return s.named(err)
		}
		preparing.Go(func() { outcomes <- s.prepare(b) })
	}
	for awaited := len(d.remotes); awaited > 0 && err == nil; {
		select {
		case err = <-outcomes:
			awaited--
		case sig := <-r.job.Signals:
			if sig == syscall.SIGINT || sig == syscall.SIGTERM {
				err = &Failure{128 + int(sig.(syscall.Signal)), "interrupted before every host had answered"}
			}
		case <-r.watch.deadline:
			err = &Failure{CodeTimeout, fmt.Sprintf("timed out after %v, before every host had answered", r.job.Timeout)}
		case <-r.ended:
			err = errEnded
		}
	}
	return err
}

// placements are those of each host's ranks.
func (d *deployment) placements(layout *Layout) map[string][]affinity.Placement {
	placements := map[string][]affinity.Placement{"": layout.Placements}
	for _, s := range d.remotes {
		placements[s.host] = s.offer.Placements
	}
	return placements
}

// bindings has a line for each rank.
func (d *deployment) bindings(layout *Layout) []byte {
	placements := d.placements(layout)
	here, _ := os.Hostname()
	var text []byte
	for rank, host := range layout.hosts {
		p := placements[host][0]
		placements[host] = placements[host][1:]
		if text = fmt.Appendf(text, "rank %d: cpus %v node %d", rank, p.CPUs, p.Node); d.remotes != nil {
			text = fmt.Appendf(text, " host %s", cmp.Or(host, here))
		}
		text = append(text, '\n')
	}
	return text
}

// start starts the ranks of every host. Those of the other hosts start meanwhile.
func (r *run) start(d *deployment) (err error) {
	if d.here != nil {
		var ip netip.Addr
		for _, s := range d.remotes {
			ip = cmp.Or(ip, reachable(s.offer.LauncherIP))
		}
		if d.local, err = newLocalRanks(d.here, r.job.Layout, ip, r.events, r); err != nil {
			return err
		}
		r.unstarted++
	}
	r.unstarted += len(d.remotes)
	for _, s := range d.remotes {
		if err := s.start(r); err != nil {
			return err
		}
		r.sites = append(r.sites, s)
		r.active++
	}
	if d.local != nil {
		r.sites = append(r.sites, d.local)
		r.active++
		d.local.start(r.job.Stdin, r.openStream, r.catchUp)
	}
	return nil
}

func (d *deployment) close() {
	var closing sync.WaitGroup
	for _, s := range d.remotes {
		if s.session != nil {
			closing.Go(s.close)
		}
	}
	if d.local != nil {
		d.local.close()
	}
	closing.Wait()
}

func (r *run) Recorded(rank int, data []byte) { r.records.Recorded(rank, data) }

func (r *run) opened(rank int, topic string, channel io.ReadWriteCloser) {
	switch known := rank >= 0 && rank < r.size(); {
	case known && topic == join.SpawnTopic:
		go r.spawned.serve(channel, r.job.Layout.hosts[rank])
	case known && topic == join.ControlTopic:
		go r.spawned.ServeControl(channel)
	case known && topic == join.EndpointTopic:
		go r.exchange.serve(rank, channel)
	case known && topic == join.FateTopic:
		go r.fates.serve(channel)
	default:
		_ = channel.Close()
	}
}
