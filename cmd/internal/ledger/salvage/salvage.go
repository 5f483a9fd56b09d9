// Package salvage reads the rows that are left in a damaged SQLite file.
//
// SQLite gives up on a table at its first bad block, and on a file whose first
// block is bad. Its own recovery extension is not in the Go build. So this package
// reads the format itself (https://sqlite.org/fileformat2.html), in the same two
// steps: it walks each table from its root, and then collects the rows of the
// blocks that no walk has reached. It reads each block at most once, whatever the file holds.
//
// SQLite calls a block a page. In the ledger that word means ten minutes of requests.
package salvage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

const (
	// BlockSize is SQLite's default, with which every ledger was made.
	BlockSize = 4096
	// ChecksumSize is how many bytes end a block in a file that has checksums.
	ChecksumSize = 8

	headerSize = 100
	// These are offsets in the header.
	reservedAt, freeListAt, versionAt = 20, 32, 60
)

// A File is a database of which any part may be damaged.
type File struct {
	// Checksums is set if the blocks have them. A block whose checksum is wrong is then never read.
	Checksums bool
	// Version is the file's user_version, or 0 if the header is lost.
	Version int64
	// Err is the first error in reading the file. It is not set by damage.
	Err error

	data    io.ReaderAt
	usable  int    // bytes of a block
	reached []bool // by block, counting from 1
}

// Open reads the header of a file of a size.
func Open(data io.ReaderAt, size int64) *File {
	f := &File{data: data, usable: BlockSize, reached: make([]bool, size/BlockSize+1)}
	// The header says whether there are checksums, but it may be the part that is damaged.
	for n := 1; n < len(f.reached) && !f.Checksums; n++ {
		f.Checksums = hasChecksum(f.read(n))
	}
	header := f.block(1)
	if !isHeader(header) {
		header = make([]byte, headerSize)
	}
	if f.Checksums || header[reservedAt] == ChecksumSize {
		f.usable -= ChecksumSize
	}
	f.Version = int64(binary.BigEndian.Uint32(header[versionAt:]))
	f.skipFreeBlocks(number(header[freeListAt:]))
	return f
}

// ClaimedVersion returns the user_version in a file's header, even if the header's
// checksum is wrong, as it is after a program that knows no checksums wrote it. It
// returns 0 if there is no header, or if the checksum shows that the version was really known.
func ClaimedVersion(data io.ReaderAt, known int64) int64 {
	header := (&File{data: data}).read(1)
	if !isHeader(header) {
		return 0
	}
	claimed := binary.BigEndian.Uint32(header[versionAt:])
	binary.BigEndian.PutUint32(header[versionAt:], uint32(known))
	if hasChecksum(header) {
		return 0
	}
	return int64(claimed)
}

func isHeader(block []byte) bool { return bytes.HasPrefix(block, []byte("SQLite format 3\x00")) }

// hasChecksum reports whether a block ends in its checksum, as https://sqlite.org/cksumvfs.html
// works it out. A block of zeros has a sum of zero, which proves nothing.
func hasChecksum(block []byte) bool {
	if block == nil {
		return false
	}
	var a, b uint32
	for ; len(block) > ChecksumSize; block = block[8:] {
		a += binary.LittleEndian.Uint32(block) + b
		b += binary.LittleEndian.Uint32(block[4:]) + a
	}
	return a|b != 0 && a == binary.LittleEndian.Uint32(block) && b == binary.LittleEndian.Uint32(block[4:])
}

// number reads the number of a block.
func number(data []byte) int { return int(min(binary.BigEndian.Uint32(data), math.MaxInt32)) }

// read returns a block's bytes, or nil.
func (f *File) read(n int) []byte {
	block := make([]byte, BlockSize)
	if read, err := f.data.ReadAt(block, int64(n-1)*BlockSize); read < BlockSize {
		if f.Err == nil && !errors.Is(err, io.EOF) && !badSector(err) {
			f.Err = err
		}
		return nil
	}
	return block
}

// block returns a block that no walk has reached, or nil if it is damaged.
func (f *File) block(n int) []byte {
	if n < 1 || n >= len(f.reached) || f.reached[n] {
		return nil
	}
	block := f.read(n)
	if f.Checksums && !hasChecksum(block) {
		return nil
	}
	return block
}

// skipFreeBlocks follows the list of unused blocks, which can hold rows that were deleted.
func (f *File) skipFreeBlocks(trunk int) {
	for block := f.block(trunk); block != nil; block = f.block(trunk) {
		count := number(block[4:])
		if count > f.usable/4-2 {
			return
		}
		f.reached[trunk] = true
		for leaf := range slices.Chunk(block[8:8+4*count], 4) {
			if n := number(leaf); n > 1 && n < len(f.reached) {
				f.reached[n] = true
			}
		}
		trunk = number(block)
	}
}

// Tables calls each for the rows of every table that the schema still names. It
// returns the names of those that it could read in full.
func (f *File) Tables(each func(table string, row Row)) (whole map[string]bool) {
	var objects []Row
	f.walk(1, func(row Row) { objects = append(objects, row) })
	whole = map[string]bool{}
	for _, object := range objects {
		if len(object.Values) < 4 {
			continue
		}
		name, _ := object.Values[1].(string)
		root, _ := object.Values[3].(int64)
		// An index is walked too, so that its rows are not taken for strays.
		whole[name] = f.walk(int(min(root, math.MaxInt32)), func(row Row) {
			if object.Values[0] == "table" {
				each(name, row)
			}
		})
	}
	return whole
}

// Strays calls each for the rows in the blocks that Tables did not reach. Nothing
// but their values says which table they are from.
func (f *File) Strays(each func(Row)) {
	for n := range f.reached {
		f.walk(n, each)
	}
}
