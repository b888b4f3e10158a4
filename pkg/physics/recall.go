package physics

// A joint's impulse balances the contacts around it, so starting from the last tick's is only a
// good guess if those contacts start from theirs too. A Body has no room for them, so its joints
// keep them.

// keptPerJoint is enough for a wheel in a dip, or for a limb that lies between two things.
const keptPerJoint = 2

// A keptContact is a contact's impulses at the end of the last tick.
type keptContact struct {
	key      uint32   // a hash of the two fixtures; zero if the slot is free
	impulses [3]int32 // in order across the normal, and then the friction
}

// keeperOf returns the body whose joints keep a contact, or nil if neither has any.
func (s *solver) keeperOf(c *contact) *collider {
	switch {
	case s.mechanismOf(c.a) != nil:
		return c.a
	case s.mechanismOf(c.b) != nil:
		return c.b
	}
	return nil
}

// lastingKey identifies c from tick to tick. Its own key does not, because the order of the
// colliders changes as bodies come and go.
func (c *contact) lastingKey() uint32 {
	index := c.b.index
	if c.b.body == nil {
		index = int(c.b.order - levelOrder)
	}
	return hashSupport(vec{int64(c.a.group)<<32 + int64(c.a.index), int64(c.b.group)<<32 + int64(index)}, int64(uint8(c.key))) | 1
}

// findKept returns the slot that has a key, among the joints of a body, or nil.
func (s *solver) findKept(a *collider, key uint32) *keptContact {
	const maxSearched = 8 // A hub may have any number of joints.
	for i, n := s.state(a).firstLink, 0; i != 0 && n < maxSearched; i, n = s.links[i-1].end(a).next, n+1 {
		kept := &s.links[i-1].joint.contacts
		for k := range kept {
			if kept[k].key == key {
				return &kept[k]
			}
		}
	}
	return nil
}

// rowsAcross returns c's rows in order across its normal. Their own order is by depth, which
// changes from tick to tick.
func (c *contact) rowsAcross() (first, second *row) {
	if c.count == 2 && c.points[0].armA.y > c.points[1].armA.y {
		return &c.rows[1], &c.rows[0]
	}
	return &c.rows[0], &c.rows[1]
}

// recall applies the impulses that were kept for a contact, if any were.
func (s *solver) recall(c *contact) {
	keeper := s.keeperOf(c)
	if keeper == nil {
		return
	}
	kept := s.findKept(keeper, c.lastingKey())
	if kept == nil {
		return
	}
	for _, m := range [...]*mechanism{s.mechanismOf(c.a), s.mechanismOf(c.b)} {
		if m != nil {
			m.disturbance = unbounded
		}
	}
	first, second := c.rowsAcross()
	if c.count == 2 {
		c.setImpulse(first, c.normal, int64(kept.impulses[0]))
		c.setImpulse(second, c.normal, int64(kept.impulses[1]))
	} else {
		c.setImpulse(first, c.normal, int64(kept.impulses[0])+int64(kept.impulses[1]))
	}
	if c.friction != 0 {
		c.setImpulse(&c.frictionRow, c.normal.perp(), int64(kept.impulses[2]))
	}
}

// keepContacts stores the impulses of the contacts that pressed on solved mechanisms, as far as
// there are free slots.
func (s *solver) keepContacts() {
	if len(s.mechanisms) == 0 {
		return
	}
	for i := range s.contacts {
		c := &s.contacts[i]
		keeper := s.keeperOf(c)
		if keeper == nil || c.impulse() == 0 {
			continue
		}
		if slot := s.findKept(keeper, 0); slot != nil {
			first, second := c.rowsAcross()
			*slot = keptContact{c.lastingKey(), [3]int32{
				int32(saturate(first.impulse)), int32(saturate(second.impulse)), int32(saturate(c.frictionRow.impulse)),
			}}
		}
	}
}
