package coll

import (
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// An outlet is the writing end of a lane. Its items lie in the slot
// itself, or take turns in a stage, or are parts of a buffer that is lent.
//
// Invariant: taken <= posted <= taken+depth.
type outlet struct {
	readers       []int32 // may include this rank, which is skipped
	mem           []byte
	whereabouts   whereabouts
	stride, depth int
	place         int // posted % depth
	posted, taken int
	announced     bool // the slot has this call's header
}

// A part is the bytes of an item that one reader needs.
type part struct {
	at, n  int
	origin int // where they lie in the writer's buffer, in case it lends that
}

func (t *Team) resetOutlet(l lane, readers []int32) *outlet {
	o := &t.outlets[l]
	o.readers, t.uses[t.number%slotCount].readers[l] = readers, readers
	o.place, o.posted, o.taken, o.whereabouts = 0, 0, 0, whereabouts{}
	return o
}

// open prepares a lane for a number of items of at most size bytes each.
func (t *Team) open(l lane, readers []int32, size, items int) {
	o := t.resetOutlet(l, readers)
	if items == 1 && size <= inlineSize {
		o.mem, o.stride, o.depth = t.slot(l).payload[:], inlineSize, 1
		return
	}
	o.stride = (max(size, 1) + lineSize - 1) &^ (lineSize - 1)
	o.depth = min(items, max(Limits.Window/o.stride, 2))
	// Asking a reader costs a cache miss on each side, so small stages wait until one question settles many.
	t.reclaim(t.staged >= Limits.Unreclaimed)
	stage, err := t.host.stage(t, o.stride*o.depth)
	if err != nil {
		t.fail(sentinel.Undefined, err)
	}
	t.uses[t.number%slotCount].stages[l], o.mem, o.whereabouts.ref = stage, stage.Mem, stage.Ref
}

// reserve returns room for the next item, or nil while a reader still needs what is there.
func (t *Team) reserve(l lane) []byte {
	o := &t.outlets[l]
	if o.posted-o.taken >= o.depth && !t.allHaveTaken(l, o.posted-o.depth+1) || t.mirrored != nil && !t.haveCredit(l) {
		return nil
	}
	return o.mem[o.place*o.stride:][:o.stride]
}

// room is reserve for an item of n bytes, which lies at home if the lane lends.
func (t *Team) room(l lane, home []byte, n int) ([]byte, bool) {
	if t.outlets[l].whereabouts.lent {
		return home, true
	}
	if room := t.reserve(l); room != nil {
		return room[:n], true
	}
	return nil, false
}

// send publishes data as the next item, if there is room.
func (t *Team) send(l lane, data []byte) bool {
	room, ok := t.room(l, data, len(data))
	if ok {
		t.stow(room, data)
		t.publish(l, len(data))
	}
	return ok
}

// allHaveTaken reports whether every reader with a board has finished with the first n items.
func (t *Team) allHaveTaken(l lane, n int) bool {
	o := &t.outlets[l]
	least := o.posted
	for _, r := range o.readers {
		if int(r) == t.rank || t.members[r].mirror != nil {
			continue
		}
		taken := t.takenBy(int(r), l)
		if taken < n && !t.await(int(r), t.number, func() bool { taken = t.takenBy(int(r), l); return taken >= n }) {
			return false
		}
		least = min(least, taken)
	}
	o.taken = least
	return true
}

func (t *Team) takenBy(r int, l lane) int {
	if t.hasFinished(r, t.number) {
		return all
	}
	if t.err != nil {
		return 0
	}
	return countIn(t.number, t.members[r].board.taken[l].Load())
}

// publish hands the readers the item in the last reservation, which is n bytes long.
func (t *Team) publish(l lane, n int) { t.publishParts(l, n, nil) }

// publishParts is publish where reader i needs only parts[i], so that messages need carry no more.
func (t *Team) publishParts(l lane, n int, parts []part) {
	o, s := &t.outlets[l], t.slot(l)
	if o.posted == 0 {
		if !o.announced {
			s.header, o.announced = t.header, true
		}
		s.stride, s.depth = uint32(o.stride), 0
		if o.whereabouts.ref != 0 {
			s.depth, *segment.View[whereabouts](s.payload[:]) = uint32(o.depth), o.whereabouts
		}
	}
	// Pairs with the load in Team.slotWith.
	s.stamp.Store(stamp(t.number, o.posted+1))
	t.host.changed()
	if t.mirrored != nil {
		t.postToMirrors(l, o.mem[o.place*o.stride:][:n], parts)
	}
	o.posted++
	if o.place++; o.place == o.depth {
		o.place = 0
	}
	t.moves++
}

// announce shows the call's header although there is no item yet, for a waiter to compare with its own.
func (t *Team) announce() {
	s := t.slot(first)
	s.header, t.outlets[first].announced = t.header, true
	s.stamp.Store(stamp(t.number, 0))
	t.host.changed()
}
