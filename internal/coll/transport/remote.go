package transport

import (
	"math"
	"slices"

	"github.com/shmpi/shmpi/internal/segment"
)

// remoteSlots stand in for the slot table of a member that shares no memory with this one. Its items come as messages,
// within a credit. The rest of its table comes as a report, when this member waits for it and sends a query.
type remoteSlots struct {
	items [lanes][][]byte // whole messages, oldest first
	held  [lanes]int      // their cost
	spent [lanes]int      // of our credit with it
	owed  [lanes]int      // credit to return to it

	asked    uint64 // the last call that we asked about
	answered uint64 // the call that report is about
	report   *report

	query      uint64 // the call that it waits for us in, or 0
	headerSent bool   // it has been told our header for that call
}

// Credit bounds the bytes that one member can make another hold, for each lane.
const Credit = 1 << 20

// mostHeld bounds what a member holds even of one item, which comes once for each edge between the two.
const mostHeld = 64 * Credit

// cost counts an item's bookkeeping too, so that empty ones are bounded as well.
func cost(n int) int { return n + 1024 }

// admits reports whether the member had credit left when it began to send an item.
func (m *remoteSlots) admits(head *preamble) bool {
	items, held := m.items[head.lane], m.held[head.lane]
	if held < Credit {
		return true
	}
	last := segment.View[preamble](items[len(items)-1])
	return last.call == head.call && last.count == head.count && held < mostHeld
}

// dropItems lets go of a member's items that come before the given one of the given call, and returns their credit.
func (t *Transport) dropItems(from int, l Lane, call uint64, item int) {
	m, dropped := t.peers[from].remote, 0
	for _, message := range m.items[l] {
		if head := segment.View[preamble](message); head.call > call || head.call == call && int(head.count) >= item {
			break
		}
		m.owed[l] += cost(len(message) - preambleSize)
		m.held[l] -= cost(len(message) - preambleSize)
		t.wire.Recycle(message)
		dropped++
	}
	m.items[l] = slices.Delete(m.items[l], 0, dropped)
	if m.owed[l] >= Credit/4 && !t.closed {
		t.sendMessage(from, preamble{subject: aCredit, lane: uint8(l), count: uint32(m.owed[l])}, nil)
		m.owed[l] = 0
	}
}

func (t *Transport) dropAllItems() { t.dropItemsBefore(math.MaxUint64) }

func (t *Transport) dropItemsBefore(call uint64) {
	for _, r := range t.remote {
		t.dropItems(int(r), First, call, 0)
		t.dropItems(int(r), Second, call, 0)
	}
}

// receivedItem returns the message that brings a cell of a member's item, once it is there with a header that agrees.
func (t *Transport) receivedItem(l Lane, from, item, cell int) (head *preamble, body []byte) {
	m := t.peers[from].remote
	t.dropItems(from, l, t.number, item)
	ready := func() bool {
		for _, message := range m.items[l] {
			head, body = segment.View[preamble](message), message[preambleSize:]
			if head.call != t.number {
				break
			}
			if cell == anyCell || head.cell == int64(cell) || head.cell == anyCell || !t.judge.Agree(t.header, head.header) {
				return true
			}
		}
		return false
	}
	if !ready() && !t.await(from, t.number, ready) || !t.agree(from, head.header) {
		return nil, nil
	}
	if int(head.count) != item {
		t.Reject(from)
		return nil, nil
	}
	t.moves++
	return head, body
}

func (t *Transport) peekRemote(l Lane, from, item int, p Part) (data []byte, ok bool) {
	head, body := t.receivedItem(l, from, item, anyCell)
	if head == nil {
		return nil, false
	}
	if head.cell != anyCell {
		p.At = 0
	}
	if len(body) < p.At+p.N {
		t.Reject(from)
		return nil, false
	}
	if Tally != nil {
		Tally(from, (preambleSize+len(body)+LineSize-1)/LineSize, len(body))
	}
	return body[p.At:][:p.N], true
}

func (t *Transport) haveCredit(l Lane) bool {
	for _, r := range t.writers[l].readers {
		m := t.peers[r].remote
		if m == nil || m.spent[l] < Credit {
			continue
		}
		// A reader that has finished the call drops what still comes, so it will return the credit.
		t.await(int(r), t.number, func() bool {
			return m.answered == t.number && m.report.finished >= t.number && t.wire.Gone(int(r)) == nil
		})
		return false
	}
	return true
}

// sendItem is Publish for the readers that only messages reach.
func (t *Transport) sendItem(l Lane, item []byte, parts []Part) {
	w := &t.writers[l]
	for i, r := range w.readers {
		m, body, cell := t.peers[r].remote, item, anyCell
		if parts != nil {
			body, cell = item[parts[i].At:][:parts[i].N], i
		}
		// The first item goes even if it is empty, for its header.
		if m != nil && (len(body) > 0 || w.published == 0) {
			m.spent[l] += cost(len(body))
			t.sendMessage(int(r), preamble{
				subject: anItem, lane: uint8(l), count: uint32(w.published), call: t.number, header: t.header, cell: int64(cell),
			}, body)
		}
	}
}

// query returns the last that member r has reported on a call, and has it report again as that changes.
func (t *Transport) query(r int, call uint64) report {
	m := t.peers[r].remote
	if m.asked != call {
		m.asked = call
		t.sendMessage(r, preamble{subject: aQuery, call: call}, nil)
	}
	if m.answered != call {
		return report{}
	}
	return *m.report
}

// answerQuery tells a member that waits for this one whatever is new.
func (t *Transport) answerQuery(to int) {
	m := t.peers[to].remote
	if m.query == 0 {
		return
	}
	shown := t.table.report(m.query)
	final := shown.finished >= m.query || shown.state != working
	if !final && (m.headerSent || !shown.announced) {
		return
	}
	var why []byte
	if shown.state != working {
		why = slices.Clone(bytesOf(&t.table.why))
	}
	head := preamble{subject: aReport, call: m.query, finished: shown.finished, state: uint8(shown.state), header: shown.header}
	if shown.announced {
		head.announced = 1
	}
	t.sendMessage(to, head, why)
	if m.headerSent = true; final {
		m.query = 0
	}
}

func (t *Transport) answerQueries() {
	for _, r := range t.remote {
		t.answerQuery(int(r))
	}
}

// endRemoteStep is the end of Sequencer.EndStep where some members are remote.
func (t *Transport) endRemoteStep(finished bool) (done bool) {
	if done = finished && t.wire.Flushed(); done {
		t.finish()
		t.dropItemsBefore(t.number + 1)
	}
	if !done && t.careful {
		// An item that has been read may hold all its sender's credit, while this member waits for credit in turn.
		for l := range lanes {
			released := countIn(t.number, t.table.released[l].Load())
			for i := 0; i < len(t.remote) && released > 0; i++ {
				t.dropItems(int(t.remote[i]), l, t.number, released)
			}
		}
	}
	if done || t.careful {
		t.answerQueries()
	}
	return done
}
