package ring

// A Consumer is the reading end of a ring. Only one goroutine may use it at a time.
type Consumer struct {
	view
	flushed uint64 // the last value of released
}

// NewConsumer returns the reading end of the ring in mem, which has the length that [NewProducer] was given.
func NewConsumer(mem []byte) (*Consumer, error) {
	v, err := newView(mem)
	if err != nil {
		return nil, err
	}
	return &Consumer{view: v}, nil
}

// Peek returns the oldest record, or nil if there is none. The record is valid until Release.
func (c *Consumer) Peek() []byte {
	at := c.offset(c.position)
	// Pairs with the store in Producer.Commit.
	stamp := word(c.lines, at).Load()
	if uint32(stamp) != lineNumber(c.position) {
		return nil
	}
	return c.lines[at+stampSize:][:stamp>>32]
}

// Release drops the record that Peek returned. Room goes back to the producer a quarter of the ring at a
// time; Release reports when it did, which is the moment to wake a producer that found the ring full.
func (c *Consumer) Release(record []byte) (flushed bool) {
	c.position += footprint(uint64(len(record)))
	if c.position-c.flushed < c.capacity/4 {
		return false
	}
	c.Flush()
	return true
}

// Flush tells the producer at once of every record released so far.
func (c *Consumer) Flush() {
	c.flushed = c.position
	c.released.Store(c.position)
}
