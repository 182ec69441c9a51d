package datatype

// Elements returns how many basic elements lie wholly in the first bytes of a packed array of t,
// and whether they account for all of those bytes.
func (t *Type) Elements(bytes int) (n int, whole bool) {
	if t.size == 0 {
		return 0, bytes == 0
	}
	// The packed array repeats the layout's block, whatever the number of blocks in t.
	for p := &t.typed; ; {
		n += bytes / p.size * p.blockElements()
		bytes %= p.size
		if p.group == nil {
			return n + bytes/p.basic.size, bytes%p.basic.size == 0
		}
		for i, pieces := 0, p.group.pieces; ; i++ {
			if p = &pieces[i]; bytes < p.bytes() {
				break
			}
			n += p.count * p.blockElements()
			bytes -= p.bytes()
		}
	}
}

// Bytes returns the length of the first elements of a packed array of t. It is the inverse of Elements.
func (t *Type) Bytes(elements int) int {
	if t.size == 0 {
		return 0
	}
	for p, bytes := &t.typed, 0; ; {
		bytes += elements / p.blockElements() * p.size
		elements %= p.blockElements()
		if p.group == nil {
			return bytes + elements*p.basic.size
		}
		for i, pieces := 0, p.group.pieces; ; i++ {
			if p = &pieces[i]; elements < p.count*p.blockElements() {
				break
			}
			bytes += p.bytes()
			elements -= p.count * p.blockElements()
		}
	}
}

// blockElements returns the basic elements in a block of a typed layout.
func (p *piece) blockElements() int {
	switch {
	case p.group != nil:
		return p.group.elements
	case p.basic != nil:
		return p.size / p.basic.size
	}
	return 0
}
