package profile

import "encoding/binary"

// recording is what sampler/sampler.c wrote. That file describes the format.
type recording struct {
	anchor  uint64 // where startFunction was loaded
	samples []rawSample
}

type rawSample struct {
	periods   int64
	addresses []uint64  // the C stack, the innermost first
	frames    []vmFrame // the innermost first
}

type vmFrame struct {
	Frame
	isC      bool
	function uint64 // of a C frame, if the VM has a proc for it
}

const (
	startRecord = 1 + iota
	frameRecord
	sampleRecord
)

// readRecording leaves out a record that a crash has cut short.
func readRecording(data []byte, wordSize int) (all recording) {
	var frames []vmFrame
	for r := (wordReader{data: data, size: uint64(wordSize)}); ; {
		switch r.word() {
		case startRecord:
			all.anchor = r.word()
		case frameRecord:
			frame := vmFrame{isC: r.word() != 0, function: r.word()}
			frame.Line, frame.Method, frame.File = int(r.word()), r.text(), r.text()
			frames = append(frames, frame)
		case sampleRecord:
			sample := rawSample{periods: int64(r.word()), addresses: r.words()}
			for _, number := range r.words() {
				if number < uint64(len(frames)) {
					sample.frames = append(sample.frames, frames[number])
				}
			}
			if !r.isCutShort {
				all.samples = append(all.samples, sample)
			}
		default:
			return all
		}
	}
}

// wordReader gives zeros past the end of its data.
type wordReader struct {
	data       []byte
	size       uint64
	isCutShort bool
}

func (r *wordReader) take(words uint64) []byte {
	if words > uint64(len(r.data))/r.size {
		r.data, r.isCutShort = nil, true
		return nil
	}
	taken := r.data[:words*r.size]
	r.data = r.data[len(taken):]
	return taken
}

func (r *wordReader) word() uint64 {
	var wide [8]byte
	copy(wide[:], r.take(1))
	return binary.LittleEndian.Uint64(wide[:])
}

func (r *wordReader) words() (all []uint64) {
	for count := r.word(); count > 0 && !r.isCutShort; count-- {
		all = append(all, r.word())
	}
	return all
}

func (r *wordReader) text() string {
	length := r.word()
	padded := r.take((length + r.size - 1) / r.size)
	return string(padded[:min(length, uint64(len(padded)))])
}
