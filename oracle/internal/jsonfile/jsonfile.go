// Package jsonfile decodes types files, with messages that say where a fault is.
package jsonfile

import (
	"bytes"
	standard "encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Decode reads a T from the text of the named file. An error is a *diag.Error.
func Decode[T any](name string, data []byte) (*T, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoded := new(T)
	if standard.Valid(data) && json.Unmarshal(data, decoded) == nil {
		return decoded, nil
	}
	// The standard library is slower, but exact about what is wrong.
	decoder := standard.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(new(T))
	fault := &diag.Error{ID: "types_syntax", Cause: "there is more text after the JSON", Fix: "correct the file, or write it again"}
	offset := decoder.InputOffset()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		fault.ID, fault.Cause, offset = "types_truncated", "the JSON is cut off", int64(len(data))
		fault.Fix = "write the file again, and check that the tool which writes it finishes"
	} else if syntax, ok := errors.AsType[*standard.SyntaxError](err); ok {
		fault.Cause, offset = "this is not JSON: "+syntax.Error(), syntax.Offset-1
	} else if mismatch, ok := errors.AsType[*standard.UnmarshalTypeError](err); ok {
		fault.Cause, offset = fmt.Sprintf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value), mismatch.Offset-1
		if mismatch.Field == "" {
			fault.Cause = "a types file is a JSON object, and this is a JSON " + mismatch.Value
		}
	}
	before := data[:min(max(offset, 0), int64(len(data)))]
	fault.At = diag.Position{File: name, Line: bytes.Count(before, []byte("\n")) + 1, Column: len(before) - bytes.LastIndexByte(before, '\n')}
	return nil, fault
}
