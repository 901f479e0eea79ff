package rite

import "errors"

var errTruncated = errors.New("the data ends too early")

// cursor reads big-endian fields. Past the end it yields zeros and sets short, so callers check once for each record.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) unsigned(size int) uint64 {
	var n uint64
	for _, b := range c.bytes(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (c *cursor) u8() int  { return int(c.unsigned(1)) }
func (c *cursor) u16() int { return int(c.unsigned(2)) }

// u32 saturates, so that a huge field is still out of range where int has 32 bits.
func (c *cursor) u32() int { return int(min(c.unsigned(4), 1<<31-1)) }

// text reads a string that follows its 16-bit length.
func (c *cursor) text() string { return string(c.bytes(c.u16())) }

// texts reads count strings.
func (c *cursor) texts(count int) []string {
	var texts []string
	for len(texts) < count && !c.short {
		texts = append(texts, c.text())
	}
	return texts
}

// packed reads a number stored seven bits to a byte, low bits first.
func (c *cursor) packed() uint32 {
	var n uint32
	for shift := 0; shift < 32; shift += 7 {
		b := c.u8()
		n |= uint32(b&0x7f) << shift
		if b&0x80 == 0 {
			break
		}
	}
	return n
}

func (c *cursor) err() error {
	if c.short {
		return errTruncated
	}
	return nil
}
