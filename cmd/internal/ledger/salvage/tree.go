package salvage

import (
	"encoding/binary"
	"errors"
	"math"
	"syscall"
)

// The first byte of a block says what part of a tree it is. A table without
// row ids is stored like an index.
const (
	indexBranch = 2
	tableBranch = 5
	indexLeaf   = 10
	tableLeaf   = 13
)

// A Row is one row of a table.
type Row struct {
	// ID is the row's id if HasID is set. A column that is the id has the value nil.
	ID    int64
	HasID bool
	// Values are each nil, int64, float64, string or []byte.
	Values []any
}

// badSector reports whether the disk itself could not read a block.
func badSector(err error) bool { return errors.Is(err, syscall.EIO) }

// walk calls each for the rows in the tree under a block, and reports whether it could read them all.
func (f *File) walk(root int, each func(Row)) (whole bool) {
	whole = true
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		children, read := f.visit(queue[0], each)
		queue, whole = append(queue, children...), whole && read
	}
	return whole
}

// visit calls each for the rows in one block of a tree, and returns the blocks under it.
func (f *File) visit(n int, each func(Row)) (children []int, whole bool) {
	block := f.block(n)
	if block == nil {
		return nil, false
	}
	block = block[:f.usable]
	head := block
	if n == 1 {
		head = block[headerSize:]
	}
	kind, count, offsets := head[0], int(binary.BigEndian.Uint16(head[3:])), head[8:]
	isBranch := kind == indexBranch || kind == tableBranch
	if isBranch {
		children, offsets = append(children, number(head[8:])), head[12:]
	}
	if !isBranch && kind != indexLeaf && kind != tableLeaf || 2*count > len(offsets) {
		return nil, false
	}
	f.reached[n], whole = true, true
	for i := range count {
		cell := block[min(int(binary.BigEndian.Uint16(offsets[2*i:])), len(block)):]
		if isBranch && len(cell) >= 4 {
			children, cell = append(children, number(cell)), cell[4:]
			if kind == tableBranch {
				continue
			}
		}
		if row, ok := f.row(cell, kind == tableLeaf); ok {
			each(row)
		} else {
			whole = false
		}
	}
	return children, whole
}

// row reads the cell that some bytes start with.
func (f *File) row(cell []byte, hasID bool) (row Row, ok bool) {
	size, cell := varint(cell)
	mostInCell := (f.usable-12)*64/255 - 23
	if hasID {
		row.ID, cell = varint(cell)
		row.HasID, mostInCell = true, f.usable-35
	}
	if size <= 0 || size > math.MaxInt32 {
		return row, false
	}
	row.Values = values(f.record(cell, int(size), mostInCell))
	return row, row.Values != nil
}

// record returns a record of a size, or nil. A long one starts in its cell and goes on in a chain of blocks.
func (f *File) record(cell []byte, size, mostInCell int) []byte {
	if size <= mostInCell {
		if size > len(cell) {
			return nil
		}
		return cell[:size]
	}
	least := (f.usable-12)*32/255 - 23
	inCell := least + (size-least)%(f.usable-4)
	if inCell > mostInCell {
		inCell = least
	}
	if inCell+4 > len(cell) {
		return nil
	}
	record, next := cell[:inCell:inCell], number(cell[inCell:])
	for len(record) < size {
		block := f.block(next)
		if block == nil {
			return nil
		}
		f.reached[next] = true
		record, next = append(record, block[4:min(4+size-len(record), f.usable)]...), number(block)
	}
	return record
}

// values returns the values in a record, or nil if they do not fill it exactly.
func values(record []byte) (all []any) {
	typesEnd, types := varint(record)
	if typesEnd <= int64(len(record)-len(types)) || typesEnd > int64(len(record)) {
		return nil
	}
	types, body := record[len(record)-len(types):typesEnd], record[typesEnd:]
	for len(types) > 0 {
		var kind int64
		kind, types = varint(types)
		if kind < 0 || kind == 10 || kind == 11 {
			return nil
		}
		size := (kind - 12) / 2
		if kind < 12 {
			size = [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[kind]
		}
		if size > int64(len(body)) {
			return nil
		}
		all, body = append(all, value(kind, body[:size])), body[size:]
	}
	if len(body) > 0 {
		return nil
	}
	return all
}

// value reads one value, of one of the format's serial types.
func value(kind int64, data []byte) any {
	switch {
	case kind == 0:
		return nil
	case kind <= 6:
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		return n
	case kind == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case kind <= 9:
		return kind - 8
	case kind%2 == 0:
		return data
	}
	return string(data)
}

// varint reads SQLite's kind of varint, which is not Go's, and returns what follows it. One that is cut short is -1.
func varint(data []byte) (n int64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return n<<8 | int64(b), data[9:]
		}
		n = n<<7 | int64(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return -1, nil
}
