package ledger

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// indexBits is how many bits of an id choose its bucket.
const indexBits = 9

// An index says in which pages to look for one of this machine's requests. A row
// for each request would take a fifth of a first report's time, so the index is
// packed into buckets, which are read when they are first needed.
//
// A slot holds 32 more bits of an id, and a page. It is only a hint: the page may
// hold another request with those bits, or a better copy may be in another page.
type index struct {
	*db
	buckets [1 << indexBits]struct {
		slots       []uint64 // sorted
		read, dirty bool
	}
}

// locate returns the number of an id's bucket, and its slot with a page of 0.
func (x *index) locate(id int64) (bucket int64, slot uint64) {
	bucket = id & (1<<indexBits - 1)
	if b := &x.buckets[bucket]; !b.read {
		b.read = true
		x.each("SELECT slots FROM buckets WHERE id = ?", func(row *sqlite3.Stmt) {
			b.slots = x.unpackSlots(row.ColumnRawBlob(0))
		}, bucket)
	}
	return bucket, uint64(id) >> 32 << 32
}

// unpackSlots returns the slots of a bucket.
func (d *db) unpackSlots(data []byte) []uint64 {
	slots, whole := slotsIn(data)
	if !whole {
		d.fail(fmt.Errorf("the index: %w", sqlite3.CORRUPT))
	}
	return slots
}

// slotsIn reads a bucket, and reports whether it is sound. A zeroed block has a
// valid checksum, but puts the slots out of order.
func slotsIn(data []byte) (slots []uint64, whole bool) {
	slots = make([]uint64, len(data)/8)
	for i := range slots {
		slots[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return slots, len(data)%8 == 0 && slices.IsSorted(slots)
}

// hints calls each with the pages that may hold a request.
func (x *index) hints(id int64, each func(page int64)) {
	bucket, slot := x.locate(id)
	slots := x.buckets[bucket].slots
	for i, _ := slices.BinarySearch(slots, slot); i < len(slots) && slots[i]>>32 == slot>>32; i++ {
		each(int64(uint32(slots[i])))
	}
}

func (x *index) add(id, page int64) {
	bucket, slot := x.locate(id)
	b := &x.buckets[bucket]
	slot |= uint64(page)
	if i, found := slices.BinarySearch(b.slots, slot); !found {
		b.slots, b.dirty = slices.Insert(b.slots, i, slot), true
	}
}

// store writes the buckets that have changed.
func (x *index) store() {
	for id := range x.buckets {
		if b := &x.buckets[id]; b.dirty {
			x.buffer = x.buffer[:0]
			for _, slot := range b.slots {
				x.buffer = binary.LittleEndian.AppendUint64(x.buffer, slot)
			}
			x.exec("INSERT OR REPLACE INTO buckets VALUES (?, ?)", int64(id), x.buffer)
			b.dirty = false
		}
	}
}
