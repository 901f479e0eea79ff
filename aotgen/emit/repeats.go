package emit

// The exits of a function mostly rebuild the same frames with the same registers. So in compact code a run of commands
// that an earlier recipe has spelled out is replaced by doAgain, with that run's length and the distance back to it, as in LZ77.

import "slices"

// spelledOut is a command that stands in the recipes as it is, with those that follow it so.
type spelledOut struct {
	offset   int
	commands []string
}

// repeats holds the places of each command.
type repeats map[string][]spelledOut

// longest finds the earlier run that covers most of the first commands. It gives how many, and their bytes.
func (r repeats) longest(commands []string) (offset, count, length int) {
	const mostTried = 64 // keeps the search linear
	places := r[commands[0]]
	for _, place := range places[max(len(places)-mostTried, 0):] {
		matched, size := 0, 0
		for matched < min(len(place.commands), len(commands)) && place.commands[matched] == commands[matched] {
			if doAgain+size+len(commands[matched]) >= doSet {
				break // the length is a part of the command's code
			}
			size += len(commands[matched])
			matched++
		}
		if size > length {
			offset, count, length = place.offset, matched, size
		}
	}
	return offset, count, length
}

// appendTo adds the commands to the recipes' bytes.
func (r repeats) appendTo(bytes []byte, commands []string) []byte {
	const leastSaved = 2 // a repeat that saves less only breaks up a run that later recipes could use
	var run []string
	end := len(bytes) // with the run
	for len(commands) > 0 {
		offset, count, length := r.longest(commands)
		again := leb128(doAgain+length, end+len(leb128(doAgain+length))-offset)
		if length-len(again) < leastSaved {
			end += len(commands[0])
			run, commands = append(run, commands[0]), commands[1:]
			continue
		}
		bytes = append(r.spellOut(bytes, run), again...)
		run, commands, end = nil, commands[count:], len(bytes)
	}
	return r.spellOut(bytes, run)
}

func (r repeats) spellOut(bytes []byte, run []string) []byte {
	for i, command := range run {
		r[command] = append(r[command], spelledOut{offset: len(bytes), commands: slices.Clip(run[i:])})
		bytes = append(bytes, command...)
	}
	return bytes
}
