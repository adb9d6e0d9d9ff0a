package unpack

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// HeadSize is how much of a file IsPacked needs.
const HeadSize = 262

type format int

const (
	plain format = iota
	gzipped
	bzipped
	zipped
	tarred
	unsupported // zstd, xz, 7z, lz4 and rar
)

func formatOf(head []byte) format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return gzipped
	case starts("BZh") && len(head) > 10 && string(head[4:10]) == "1AY&SY":
		return bzipped
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return zipped
	case len(head) >= HeadSize && string(head[257:262]) == "ustar":
		return tarred
	case starts("\x28\xb5\x2f\xfd"), starts("\xfd7zXZ\x00"), starts("7z\xbc\xaf"), starts("\x04\x22\x4d\x18"),
		starts("Rar!\x1a"):
		return unsupported
	}
	return plain
}

// IsPacked reports whether a file that starts with head is compressed, or an archive.
func IsPacked(head []byte) bool { return formatOf(head) != plain }

// HasArchiveName reports whether a file is named as an archive or a compressed file is.
func HasArchiveName(name string) bool {
	return slices.Contains(archiveEndings, strings.ToLower(path.Ext(name)))
}

var archiveEndings = strings.Fields(".gz .tgz .bz2 .tbz .tbz2 .zip .tar .xz .txz .zst .tzst .lz4 .7z .rar")
